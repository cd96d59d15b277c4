import pytest
from support import claimed, column, event, noon, run_steps, said, sleep, snapshot_of

from slowwave.knowledge.archive import stated_mark
from slowwave.model.item import Item
from slowwave.model.kinds import kinds
from slowwave.model.kinds.kind import Kind
from slowwave.model.times import now, parse_time
from slowwave.recall.excerpts import excerpt
from slowwave.recall.index import update_index

DEPLOYS = [said(f"m{n}", "01-05", f"Deploy the billing service, step {n}.") for n in range(40)]
RULE = event("constraint", "rule", "01-02", text="Never act on Fridays.")


def statuses(memory, query, **options):
    return {item.id: item.status for item in memory.recall(query, **options).items}


def test_rules_promises_and_warnings_come_before_similar_text(memory):
    promise = event("commitment", "late", "01-03", text="Send the quote", due_at=noon("01-09"))
    watch = event("watch", "w", "01-03", kind="silence", match={"actor": "supplier"}, due_at=noon("01-08"))
    memory.ingest([RULE, promise, watch, *DEPLOYS])
    sleep(memory, "01-12")
    found = memory.recall("deploy the billing service", budget=300)
    assert [(i.id, i.reason) for i in found.items[:3]] == [
        ("rule", "constraint"),
        ("late", "overdue"),
        ("w", "warning"),
    ]
    assert found.items[3].reason == "match"
    assert sum(len(item.text) for item in found.items) <= 300
    assert not found.complete
    assert {item.kind for item in memory.recall("deploy", kinds=["message"]).items} == {"message"}
    assert list(statuses(memory.as_of(1), "deploy", limit=1))[:-1] == ["rule", "late", "w"]


def test_rules_take_half_the_budget_and_the_rest_are_counted(memory):
    rules = [event("constraint", f"r{n}", "01-02", text=f"Keep shelf {n} clear.") for n in range(10)]
    memory.ingest([*rules, *DEPLOYS])
    found = memory.recall("deploy", budget=160)
    assert [item.reason for item in found.items].count("constraint") == 4  # of 19 characters each
    assert (found.omitted["constraint"], found.complete) == (6, False)
    assert "6 standing rules" in str(found)
    assert [item.reason for item in memory.recall("deploy").items] == ["constraint"] * 10 + ["match"] * 10
    assert memory.recall("shelf 7", limit=1).items[0].id == "r7"


def test_complete_says_whether_anything_relevant_was_cut(memory):
    memory.ingest(DEPLOYS[:3])
    size = sum(len(each["text"]) for each in DEPLOYS[:3])
    asked = [{"limit": 3}, {"limit": 2}, {"budget": size}, {"budget": size - 1}]
    assert [memory.recall("deploy", **options).complete for options in asked] == [True, False, True, False]


def test_a_match_cut_to_the_budget_keeps_the_sentence_that_matched(memory):
    memory.ingest([said("m", "01-05", "We swept the floor. " * 20 + "The thermocouple was loose. Then we left.")])
    found = memory.recall("thermocouple", budget=35)
    assert found.items[0].text.startswith("…The thermocouple was loose.")
    assert (len(found.items[0].text) <= 35, found.items[0].excerpt, found.complete) == (True, True, False)


def test_what_comes_first_follows_new_events_and_the_clock(memory):
    memory.ingest([event("commitment", "p", "01-03", text="Send the quote", due_at=noon("01-09"))])
    memory.ingest([{**RULE, "at": noon("01-06"), "actor": "mei"}])
    assert [list(statuses(memory, "x", at=noon(day))) for day in ("01-04", "01-07", "01-10", "01-04")] == [
        [],
        ["rule"],
        ["rule", "p"],
        [],
    ]
    assert list(statuses(memory, "x")) == ["rule", "p"]
    memory.ingest([event("resolve", "done", "01-11", target="p", status="fulfilled")])
    assert list(statuses(memory, "x")) == ["rule"]
    assert statuses(memory, "quote")["p"] == "fulfilled"


def test_a_rule_applies_in_its_own_context_only(memory):
    memory.ingest([{**RULE, "context": ["shop"]}])
    assert [len(memory.recall("x", context=[name]).items) for name in ("shop", "blog")] == [1, 0]


def test_beliefs_are_marked_and_so_are_the_words_behind_them(memory):
    memory.ingest(
        [
            said("m", "01-05", "Ghent is where I have settled."),
            claimed("old", "01-05", "lives_in", "Ghent", evidence=["m"]),
            claimed("new", "02-05", "lives_in", "Leuven"),
            claimed("cet", "01-07", "timezone", "CET", subject="studio"),
            claimed("cst", "01-09", "timezone", "CST", subject="studio", actor="lin"),
        ]
    )
    found = statuses(memory, "Where does Mei live?", kinds=["belief"])
    assert list(found.items())[:2] == [("new", "accepted"), ("old", "superseded")]
    assert statuses(memory, "studio timezone") == {"cet": "contested", "cst": "contested"}
    assert statuses(memory, "Ghent")["m"] == "outdated"
    assert "superseded" in str(memory.recall("Ghent"))


def test_a_liking_is_not_outdated_by_an_unrelated_dislike(memory):
    memory.ingest([said("tea", "01-05", "I'm a big fan of green tea."), said("jazz", "01-06", "I hate jazz.")])
    memory.sleep(direct=True)
    assert memory.sql("SELECT 1 FROM derived WHERE kind = 'claim' AND (body->>'only_ends') = 'true'").rows
    assert statuses(memory, "green tea or jazz", kinds=["message"]) == {"tea": "active", "jazz": "active"}


def test_a_fact_said_many_times_is_one_result(memory):
    memory.ingest([claimed(f"c{n}", f"01-{n + 1:02}", "likes", "tea") for n in range(5)])
    [item] = memory.recall("tea").items
    assert sorted(item.sources) == [f"c{n}" for n in range(5)]


def test_retracted_text_is_never_served_as_current(memory):
    memory.ingest([said("m", "01-05", "The vault code is 9041."), said("k", "01-05", "The vault door is green.")])
    memory.ingest([event("insight", "i", "01-06", text="The vault is easy to open.", needs_all=["m"])])
    text = "- The vault code is 9041. [#m]\n- The vault door is green. [#k]\n- Lunch was late. [#k]"
    text += "\n- The vault of another project. [#o]"
    memory.ingest([said("o", "01-04", "Elsewhere.", context=["other"])])
    digest = Item(id="d", kind="digest", key="2025-W01", occurred_at=parse_time(noon("01-06")), text=text)
    digest.needs_all, digest.body = ["m", "k"], {"tier": "week"}
    memory._session.record("maintain", digest)
    update_index(snapshot_of(memory))
    memory.ingest([event("retract", "r", "01-07", actor="mei", target="m")])
    found = {item.id: item for item in memory.recall("vault", context=["ours"]).items}
    assert {id: item.validity for id, item in found.items()} == {
        "k": "current",
        "i": "needs_review",
    }
    found = {item.id: item for item in memory.recall("vault", context=["ours"], kinds=["digest"]).items}
    assert found["d"].validity == "needs_review"
    assert (found["d"].text, found["d"].sources) == ("- The vault door is green. [#k]", ["k"])
    assert memory.recall("9041").items == []


def test_many_retracted_matches_do_not_hide_one_that_stands(memory):
    gone = [said(f"m{n}", "01-05", "Kiln kiln.", conversation=str(n)) for n in range(120)]
    retractions = [event("retract", f"r{n}", "01-06", actor="mei", target=f"m{n}") for n in range(120)]
    memory.ingest([*gone, *retractions, said("kept", "01-04", "The kiln is by the door.")])
    assert list(statuses(memory, "kiln")) == ["kept"]


@pytest.mark.parametrize(("tier", "on_request"), [("archived", ["m"]), ("tombstoned", [])])
def test_archived_memory_is_found_only_on_request(memory, tier, on_request):
    memory.ingest([said("m", "01-05", "The kiln is blue.")])
    memory._session.record("maintain", stated_mark("m", tier, now()))
    assert (list(statuses(memory, "kiln")), list(statuses(memory, "kiln", archived=True))) == ([], on_request)


def test_a_skill_is_found_at_its_newest_revision_but_not_by_its_control(memory):
    def skill(id, day, *steps):
        return event("skill", id, day, name="bisque", family="firing", procedure=list(steps))

    memory.ingest([skill("s1", "01-05", "ramp quickly"), skill("s2", "01-06", "ramp slowly")])
    assert statuses(memory, "ramp", kinds=["skill"]) == {"s2": "proposed"}
    run_steps(memory, "01-07", "compile")
    assert list(statuses(memory, "ramp", kinds=["skill"])) == ["s2"]
    memory.ingest([event("attempt", "a", "01-08", family="firing", control=True, conversation="control")])
    assert statuses(memory, "ramp", conversation="control") == {}
    assert list(statuses(memory, "ramp", conversation="another")) == ["s2"]


def test_failures_are_searchable(memory):
    def call(id, failed):
        body = {"tool": "deploy", "arguments": {}, "failed": failed, "step": 1}
        at = parse_time(noon("01-05"))
        return Item(id=id, kind="tool_call", origin="tool", occurred_at=at, key="deploy", text="Quota 9", body=body)

    memory._session.record("observe", call("bad", True), call("good", False))
    assert statuses(memory, "deploy quota", kinds=["failure"]) == {"bad": "failed"}
    assert set(statuses(memory, "quota", kinds=["tool_call"])) == {"bad", "good"}


def test_a_declared_kind_is_indexed_weighed_and_labelled_by_its_traits(memory, monkeypatch):
    for kind in (Kind("tip", "handy tip", search_weight=1.5), Kind("aside", search_weight=0.8), Kind("ledger")):
        monkeypatch.setitem(kinds(), kind.name, kind)
        item = Item(id=kind.name, kind=kind.name, occurred_at=parse_time(noon("01-05")), text="Quota settings")
        memory._session.record("maintain", item)
    assert update_index(snapshot_of(memory)) == 2
    tip, aside = memory.recall("quota").items
    assert (tip.id, aside.id) == ("tip", "aside")
    assert "handy tip [#tip]" in str(tip)


def test_the_command_line_passes_its_options(memory, cli):
    memory.ingest([RULE, *DEPLOYS, said("lin", "02-01", "Deploy it.", actor="lin")])
    found = cli("recall", "deploy", "--kind", "message", "--actor", "lin", "--since", "2025-01-20", "--json")
    assert ([item["id"] for item in found["items"]], found["complete"]) == (["lin"], True)
    assert "Raise the limit or the budget" in cli("recall", "deploy", "--limit", 2).stdout
    assert len(cli("wake", "--budget", 80, "--json")["text"]) <= 80


def test_copies_are_one_result_with_a_count(memory):
    asked = [said(f"m{n}", "03-01", f"Is the staging port open? Try {n}.", conversation=str(n)) for n in range(150)]
    memory.ingest([*asked, said("answer", "01-05", "The staging port is 8443, behind the usual proxy in the cellar.")])
    found = memory.recall("staging port")
    assert sorted(item.copies for item in found.items) == [1, 150]
    assert "8443" in str(found) and "150 times" in str(found)


def test_a_correction_comes_before_what_it_corrects(memory):
    told = ["Dogs are allowed in the studio.", "Dogs are not allowed in the studio on any floor."]
    memory.ingest([said(f"m{n}", f"01-0{n + 1}", text) for n, text in enumerate(told)])
    assert list(statuses(memory, "dogs in the studio")) == ["m1", "m0"]


@pytest.mark.parametrize(("status", "order"), [("outdated", ["f-new", "f-old"]), ("contested", ["f-old", "f-new"])])
def test_a_fact_stands_in_for_its_message_and_brings_what_overtook_it(memory, status, order):
    texts = {"old": "The kiln budget is 400 euros.", "new": "We may spend 650 now."}
    at = parse_time(noon("01-09"))
    memory.ingest([said("old", "01-05", texts["old"]), said("new", "01-08", texts["new"])])
    facts = [Item(id=f"f-{id}", kind="fact", occurred_at=at, text=text, needs_all=[id]) for id, text in texts.items()]
    link = Item(id="link", kind="fact_link", occurred_at=at, target="f-old", body={"status": status, "by": "f-new"})
    memory._session.record("maintain", *facts, link)
    assert list(statuses(memory, "kiln budget")) == order
    assert f"{status.capitalize()} by: We may spend 650 now. [#f-new]" in str(memory.recall("kiln budget"))
    assert statuses(memory, "kiln budget", kinds=["message"]) == {"old": status, "new": "active"}


def test_turns_are_printed_together_and_in_order_in_the_spaces_zone(memory):
    memory.policy({"timezone": "America/Los_Angeles"})
    late = {"at": "2025-01-06T01:00:00Z", "conversation": "c"}
    memory.ingest(
        [
            {**said("q", "01-05", "Which glaze went on it?", actor="lin"), **late},
            {**said("a", "01-05", "The teapot glaze is celadon."), **late},
            said("other", "01-02", "A teapot needs a glaze that holds."),
            event("commitment", "p", "01-03", text="Send the lease", due_at="2025-03-05T17:00:00-08:00"),
        ]
    )
    heads = [line for line in str(memory.recall("teapot glaze", kinds=["message"])).splitlines() if "[#" in line]
    assert "2025-01-05 lin [#q]\n2025-01-05 mei [#a]" in "\n".join(heads)
    assert "due 2025-03-05" in memory.wake().text and "2025-01-05 The teapot glaze" in memory.wake().text
    assert "2025-01-05 17:00 PST" in str(memory.show("q"))


def test_a_message_is_shown_rather_than_the_fact_that_repeats_it(memory):
    memory.ingest(said("m", "01-05", "My studio in Ghent has 2 kilns."))
    sleep(memory, "01-06")
    assert column(memory, "SELECT count(*) FROM facts") == [1]
    assert [item.id for item in memory.recall("studio kilns").items if item.kind in ("fact", "message")] == ["m"]


def test_an_excerpt_is_the_sentences_that_answer():
    text = "We met at noon. Lunch was long.\nThe cause:\n1. The thermocouple was loose.\nIt read low. Then we left."
    assert excerpt(text, {"thermocoupl": 1}, 64) == "…The cause:\n1. The thermocouple was loose.\nIt read low."
    twice = "The glaze ran. " + "We swept. " * 60 + "The glaze dried."
    assert excerpt(twice, {"glaze": 1}, 20) == "The glaze ran."
    assert "thermocouple" in excerpt("and so on " * 50 + "a thermocouple " + "and so on " * 50, {"thermocoupl": 1}, 60)
