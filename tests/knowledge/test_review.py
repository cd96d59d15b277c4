import pytest
from support import claimed, column, event, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.knowledge import reconciliation, steps
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError
from slowwave.text.names import name_blocks, similar


def think(memory, date="06-01"):
    run_steps(memory, date, steps.consolidate, *reconciliation.STEPS)


def likes(memory, subject):
    return sorted(memory.belief(subject, "likes").accepted)


def about(subject, predicate, value, date="01-05", **fields):
    return claimed(f"{subject}-{value}", date, predicate, value, subject=subject, **fields)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("M. Chen", "Mei Chen", True),
        ("Chen, Mei", "mei chen", True),
        ("Mei", "Mei Chen", True),
        ("José Ruiz", "Jose Ruiz", True),
        ("Katherine Okafor", "Katharine Okafor", True),
        ("美玲", "陳美玲", True),
        ("Mei Chen", "Bo Chen", False),
        ("Mei Chen", "Mei Chan", False),
        ("陳美玲", "林美玲", False),
        ("guest 1041", "guest 1042", False),
    ],
)
def test_which_names_are_alike(one, other, alike):
    assert (similar(one, other) and bool(set(name_blocks(one)) & set(name_blocks(other)))) == alike


def test_a_similar_name_only_suggests_and_a_rejection_is_final(memory):
    memory.ingest(about("M. Chen", "likes", "tea"), about("Mei Chen", "likes", "jazz"))
    memory.ingest(about("B. Lund", "likes", "rain"), about("Bo Lund", "likes", "chess"))
    think(memory)
    assert (memory.review().groups, likes(memory, "Mei Chen")) == ({"merge": 2}, ["jazz"])
    memory.review_accept(contains="chen")
    memory.review_reject(group="merge")
    memory.ingest(about(name, "email", "bo@example.org") for name in ("B. Lund", "Bo Lund"))
    think(memory)
    assert (likes(memory, "Mei Chen"), likes(memory, "Bo Lund")) == (["jazz", "tea"], ["chess"])
    assert memory.review().items == []


def test_a_declared_strong_key_merges_but_words_in_a_chat_only_suggest(memory):
    memory.ingest(about("crm-17", "email", "Mei@example.org"), about("Mei Chen", "email", "mei@example.org"))
    memory.ingest(about("crm-17", "likes", "tea"), said("m", "01-06", "My email is mei@example.org", "guest"))
    think(memory)
    assert (likes(memory, "Mei Chen"), likes(memory, "guest")) == (["tea"], [])
    assert [entry.text for entry in memory.review().items] == ['"guest" may be "Mei Chen": they share one email.']
    memory.unmerge(memory.history("crm-17").merges[0].id)
    memory.ingest(claimed("again", "02-01", "email", "mei@example.org", subject="crm-17"))
    think(memory)
    assert likes(memory, "Mei Chen") == []


def test_unmerging_flags_what_was_written_in_between(memory, home, cli):
    memory.ingest(about("M. Chen", "likes", "tea"))
    merge = cli("merge", "M. Chen", "Mei Chen", "--json")["id"]
    memory.merge("Mei Chen", "mei")
    memory.ingest(about("Mei Chen", "likes", "jazz"), about("bo", "likes", "chess"))
    assert likes(memory, "M. Chen") == likes(memory, "mei") == ["jazz", "tea"]
    with pytest.raises(BadInputError, match="already one"):
        memory.merge("mei", "m. chen")
    with pytest.raises(NotAllowedError):
        Memory(home, token=memory.grant("bot", ["read", "maintain"]).token).unmerge(merge)
    assert cli("unmerge", merge, "--json")["affected"] == ["Mei Chen-jazz"]
    assert (likes(memory, "M. Chen"), likes(memory, "mei")) == (["tea"], ["jazz"])
    assert "already withdrawn" in cli("unmerge", merge, exits=1).output
    cli("review", "reject", "--group", "unmerged")
    assert likes(memory, "mei") == []


def test_merged_names_are_one_actor(memory):
    memory.ingest(about("M", "lives_in", "Tainan", actor="M"), about("mei", "lives_in", "Kyoto", "02-01"))
    memory.merge("M", "mei")
    assert memory.belief("M", "lives_in").accepted == ["Kyoto"]


def test_a_conflict_is_settled_by_naming_a_side_and_nothing_is_deleted(memory, cli):
    memory.ingest(about("crew", "timezone", "CET"), about("crew", "timezone", "EET", actor="bo"))
    memory.ingest(about("shop", "timezone", "JST"), about("shop", "timezone", "KST", actor="bo"))
    crew, shop = (memory.review(contains=name).items[0].id for name in ("crew", "shop"))
    assert '--keep: "cet", "eet"' in cli("review", "accept", crew, exits=1).output
    with pytest.raises(NotFoundError, match="typo"):
        memory.review_reject(shop, "typo")
    cli("review", "accept", crew, "--keep", "eet")
    cli("review", "reject", shop)
    memory.ingest(claimed("again", "02-01", "timezone", "KST", "bo", "shop"))
    think(memory)
    assert str(memory.review()) == "Nothing awaits review."
    assert memory.belief("shop", "timezone").status == "contested"
    assert [(s.value, s.status) for s in memory.history("crew").spells] == [("CET", "retracted"), ("EET", "accepted")]


def chain(memory, length):
    memory.ingest(said(id, "01-05", "Kiln note") for id in ("0", "other"))
    memory.ingest(
        event("insight", str(n + 1), "01-06", text=f"Step {n + 1}", needs_all=[str(n), "other"]) for n in range(length)
    )
    memory.ingest(event("insight", "either", "01-06", text="Either will do", needs_any=["0", "other"]))
    memory.ingest(event("retract", "r", "01-07", actor="mei", target="0"))


def test_the_walk_resumes_from_its_checkpoint(memory):
    memory.ingest(said("0", "01-05", "Kiln note"))
    memory.ingest(event("insight", str(n + 1), "01-06", text="A step", needs_all=[str(n)]) for n in range(8))
    run_steps(memory, "01-06", steps.consolidate)
    memory.policy({"budget.rows": 3})
    memory.ingest(event("retract", "r", "01-07", actor="mei", target="0"))
    run_steps(memory, "01-08", steps.consolidate, reconciliation.follow_withdrawals)
    assert column(memory, "SELECT count(DISTINCT commit_no) FROM derived WHERE kind = 'task'")[0] > 1
    assert sorted(entry.target for entry in memory.review().items) == list("12345678")


def test_stale_items_that_are_kept_rest_on_what_still_holds(memory):
    chain(memory, 3)
    think(memory)
    assert memory.review(limit=1).groups == {"stale": 3}
    memory.review_reject(contains="Step 3")
    memory.review_accept(group="stale")
    [first], [second] = (snapshot_of(memory).replacing([id]) for id in "12")
    assert (first.needs_all, second.needs_all) == (["other"], ["other", first.id])
    assert (memory.why(second.id).validity, memory.show("3").standing) == ("current", "retracted")
    think(memory)
    assert memory.review().items == []


def test_why_shows_what_is_missing_what_was_retracted_and_where_a_loop_closes(memory):
    chain(memory, 1)
    memory.ingest(event("insight", "x", "01-06", text="Round", needs_all=["x", "nowhere", "1"]))
    assert [(line.id, line.state) for line in memory.why("x").tree] == [
        *(("x", ""), ("x", ""), ("nowhere", "missing"), ("1", "")),
        *(("0", "retracted"), ("r", ""), ("other", "")),
    ]
    assert memory.why("x", limit=1).tree[0].omitted == 2


def test_a_task_that_only_borrows_a_name_does_nothing_when_accepted(memory):
    memory.ingest(said("m", "01-05", "Kiln note"), event("task", "t", "01-05", action="review_derived", target="m"))
    assert [entry.group for entry in memory.review_reject("t").items] == ["recommendation"]
    assert memory.show("m").standing == "active"
