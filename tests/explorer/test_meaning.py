import json

import pytest
from fake_teacher import add_settings, fake_teacher
from support import column, noon, refused_by, snapshot_of

from slowwave.explorer.atlas import Atlas
from slowwave.explorer.interpretation import interpret
from slowwave.explorer.places import where
from slowwave.explorer.sites import ledger_of
from slowwave.explorer.teacher import Tutor
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.times import parse_time


def test_questions_are_answered_both_ways(explored, shop, cli):
    assert explored.app_where("where do I enter a supplier shipment?").places[0].path == ["Stock", "Receipts"]
    [place, *_] = explored.app_where("how can I create a purchase order for a supplier shipment?").places
    assert (place.path, place.then, place.status) == (["Buying", "Orders"], 'press "New order"', "hypothesis")
    assert {explored.show(id).kind for id in place.evidence} == {"app_menu", "app_page"}
    assert "shows object Purchase order (hypothesis)" in cli("app", "about", f"{shop.url}orders/7").stdout
    assert "Stock > Receipts" in explored.recall("where do I enter a supplier shipment?").items[0].text


def test_a_question_is_answered_only_if_both_action_and_object_fit(explored):
    expected = {
        "where do I send a purchase order?": ("Orders", 'press "Send"'),
        "where do I change the payment days?": ("Orders", 'the field "Payment days"'),
        "where can I see stock levels?": ("Levels", None),
        "where do I create a supplier?": None,  # it is only a field, and a word of another name
        "where do I create a stock level?": None,  # the page only shows them
        "where do I refund a purchase order?": None,
        "where do I find a supplier voucher?": None,
        "where are the docks?": None,  # a field holds one, but no page lists them
        "where is the stock level chart?": ("Levels", None),
    }
    atlas = Atlas(snapshot_of(explored), "shop")
    for question, answer in expected.items():
        _, best = max(where(atlas, question), key=lambda found: found[0], default=(0, None))
        assert (best and (best.path[-1], best.then)) == answer, question


def test_a_domain_comes_from_pages_and_spans_menus(explored):
    domains = {domain.name: domain.menus for domain in explored.app_domains().domains}
    assert domains == {"purchase order": ["Buying", "Stock"]}
    assert column(explored, "SELECT progress FROM menu_nodes WHERE path = ['Stock']") == ["observed"]


def test_interpreting_again_adds_nothing(explored):
    assert interpret(explored._session, "shop") == 0


def test_edits_to_the_manual_are_checked_and_written_back(explored, tmp_path):
    explored.app_manual(file := tmp_path / "shop.md")
    text = file.read_text().replace("[ ] **Dock**:", "[x] **Loading dock**: Where the lorry stops.")
    text = text.replace("[ ] **Prefix**", "[?] **Prefix**").replace("[ ] **Cycle**", "[-] **Cycle**")
    file.write_bytes(f"{text}- [x] **Invented**\n".replace("\n", "\r\n").encode("utf-8-sig"))
    edits = explored.app_read_manual(file)
    assert (edits.accepted, len(edits.rejected), edits.exit_code) == (2, 2, 3)
    assert explored.sql(
        "SELECT name, meaning, status FROM app_concepts WHERE status <> 'hypothesis' ORDER BY 1"
    ).rows == [
        {"name": "Cycle", "meaning": "", "status": "rejected"},
        {"name": "Loading dock", "meaning": "Where the lorry stops.", "status": "confirmed"},
    ]
    assert explored.app_read_manual(file).accepted == 0
    with pytest.raises(BadInputError, match="may hold edits"):
        explored.app_manual(file)
    with pytest.raises(BadInputError, match="no evidence"):
        explored.app_learn(file)


def test_a_document_explains_and_may_oppose_a_confirmation(explored, tmp_path):
    rule = "FROM app_links WHERE concept_name = 'Purchase order needs Supplier'"
    explored.app_confirm(link := explored.sql(rule).rows[0]["id"])
    (file := tmp_path / "handbook.md").write_text(
        "# Purchase orders\n\nDock means the gate for deliveries. The supplier is optional.\n\n"
        "A sent one cannot be edited."
    )
    explored.app_learn(file)
    [opposed] = explored.sql(f"{rule} AND id = '{link}'").rows
    assert (opposed["status"], opposed["conflicting"]) == ("confirmed", True)
    assert explored.show(opposed["opposing"][0]).kind == "app_document"
    concepts = explored.app_about("Purchase order").concepts
    assert "Dock. the gate for deliveries." in concepts["field"] and "A sent one cannot be edited." in concepts["rule"]


def test_a_demonstration_becomes_a_flow_without_what_was_typed(explored, shop, tmp_path):
    steps = [
        {"type": "navigate", "url": f"{shop.url}orders"},
        {"type": "click", "selectors": [["aria/New order"]]},
        {"type": "change", "value": "Private Ltd", "selectors": [["aria/Supplier"], ["text/Private Ltd"]]},
    ]
    (file := tmp_path / "recording.json").write_text(json.dumps({"title": "Restock clay", "steps": steps}))
    explored.app_learn(file)
    assert explored.app_where("how do we restock clay?").places[0].path == ["Buying", "Orders"]
    assert column(explored, "SELECT id FROM items WHERE contains(text || body, 'Private Ltd')") == []


def test_a_teacher_sees_labels_only_and_yields_hypotheses(explored, home):
    said = {
        "purpose": "Orders clay.",
        "object": "Order",
        "domain": "pottery",
        "fields": {"Dock": "A gate.", "Made up": "x"},
    }
    [page] = column(explored, "SELECT page FROM menu_nodes WHERE path[-1] = 'Orders'")
    with fake_teacher(home, said) as requests:
        add_settings(home, '[explore]\nteacher = "fake"')
        Tutor(ledger := ledger_of(explored._session, "shop")).explain(page)
    ledger.flush()
    interpret(explored._session, "shop")
    assert "Supplier" in requests[0] and "Halvorsen" not in requests[0]
    assert explored.sql(
        "SELECT name, status FROM app_concepts WHERE source = 'teacher' OR meaning IN ('A gate.', 'x') ORDER BY 1"
    ).rows == [
        {"name": "Dock", "status": "hypothesis"},
        {"name": "pottery", "status": "hypothesis"},
    ]


LINK = {"subject": "a", "relation": "page shows object", "concept": "b", "stance": "supports"}


@pytest.mark.parametrize(
    ("check", "kind", "cites", "body"),
    [
        ("interpretations_cite_evidence", "app_guide", "app_concept", {}),
        ("business_rows_stay_apart", "app_guide", "app_sample", {}),
        ("domains_rest_on_pages", "app_concept", "app_menu", {"type": "domain"}),
        ("app_concepts_have_a_type", "app_concept", "app_page", {"type": "mood"}),
        ("citations_take_a_stance", "app_citation", "app_page", LINK | {"stance": "maybe"}),
        ("links_say_what_they_mean", "app_citation", "app_page", LINK | {"relation": ""}),
        ("app_authority_is_never_derived", "app_confirmation", "app_page", {}),
    ],
)
def test_the_gate_refuses_an_unsound_interpretation(memory, check, kind, cites, body):
    at = parse_time(noon("06-01"))
    memory._session.record("maintain", Item(id="cited", kind=cites, occurred_at=at))
    item = Item(id="planted", kind=kind, occurred_at=at, needs_all=["cited"], body=body)
    assert check in refused_by(memory, items=[item])
