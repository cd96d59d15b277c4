import pytest
from support import column

from slowwave.model.errors import NotAllowedError


def contract(name, *steps, **more):
    return {"name": name, "purpose": name, "steps": list(steps), "check": [{"text": "a"}], **more}


def ids(memory, role="boss"):
    return {" > ".join(row["path"]): row["id"] for row in memory.sql(f"FROM menu_nodes WHERE role = '{role}'").rows}


def test_a_change_flags_just_what_depends_on_it_and_history_stays(explored, shop):
    saving = {"click": "Save", "write": "POST /receipts"}
    explored.import_capability(contract("receive", {"open": ["Receipts"]}, saving, side_effects=["A receipt."]))
    explored.import_capability(contract("levels", {"open": ["Levels"]}))
    explored.run_capability(contract("days", {"open": ["Orders"]}, {"click": "New order"}, {"read": "Payment days"}))
    [link] = column(
        explored,
        """SELECT l.id FROM app_links l JOIN app_controls c ON c.id = l.subject JOIN app_pages p ON p.id = c.page
        WHERE c.label = 'Payment days' AND p.route = '/orders/new'""",
    )
    explored.app_confirm(link)
    before = ids(explored)

    shop.labels, shop.receipts_in = {"People": "Staff", "Payment days": "Credit term"}, "buying"
    report = explored.explore(domains=["purchasing"], direct=True)

    after = ids(explored)
    assert (
        after["Tools > Staff"] == before["Tools > People"] and after["Buying > Receipts"] == before["Stock > Receipts"]
    )
    assert set(after.values()) == set(before.values())
    assert '"Tools > People" is now "Tools > Staff".' in report.changes
    assert set(column(explored, "SELECT path[-1] FROM menu_nodes WHERE needs_review")) == {"Staff", "Receipts"}
    assert set(column(explored, "SELECT label FROM app_controls WHERE needs_review")) == {"Credit term"}
    statuses = {capability.name: capability.status for capability in explored.capabilities().capabilities}
    assert statuses == {"receive": "needs_review", "days": "needs_review", "levels": "candidate"}
    with pytest.raises(NotAllowedError, match="cannot write"):
        explored.run_capability("receive")

    [doubted] = explored.app_about(link).links
    assert (doubted.status, doubted.conflicting) == ("confirmed", True) and doubted.supporting and doubted.opposing
    assert explored.app_where("people").places[0].path == ["Tools", "Staff"]


def test_what_another_role_cannot_see_is_not_deleted(explored, shop):
    before = ids(explored)
    report = explored.explore(shop.url, app="shop", user="clerk", direct=True)
    assert ids(explored) == before and report.changes == []
    assert ids(explored, "clerk") == {path: id for path, id in before.items() if not path.startswith("Tools")}
