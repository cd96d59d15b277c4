import pytest
from support import column, event, noon, refused_by, run_steps, said, sleep, snapshot_of
from upkeep_support import files_holding, read_through

from slowwave import Memory
from slowwave.knowledge.archive import archived, policy_mark, tombstoned
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH, parse_time
from slowwave.upkeep.retention import retention_backlog

LADDER = {"retention.archive_after_days": 30, "retention.tombstone_after_days": 30, "retention.purge_after_days": 30}


def tiers(memory):
    found = {row["id"]: row["tier"] for row in memory.sql("FROM retention WHERE tier <> 'active'").rows}
    snapshot, ids = snapshot_of(memory), column(memory, "SELECT id FROM evidence")
    assert (archived(snapshot, ids), tombstoned(snapshot, ids)) == (
        set(found),
        {id for id in found if found[id] == "tombstoned"},
    )
    return found


def test_by_default_age_archives_nothing_and_archiving_leads_nowhere(memory, cli):
    memory.ingest(said("old", "01-05", "The kiln is cold."), said("put", "01-06", "The glaze is blue."))
    cli("archive", "put")
    read_through(memory, "12-01")
    run_steps(memory, "12-01", "retain")
    assert tiers(memory) == {"put": "archived"}
    assert memory.recall("glaze").items == []
    assert [item.id for item in memory.recall("glaze", archived=True).items] == ["put"]
    cli("unarchive", "--conversation", "01-06")
    assert [item.id for item in memory.recall("glaze").items] == ["put"]


def test_policy_spares_what_is_held_used_promised_contrary_or_restored(memory):
    memory.policy({"retention.archive_after_days": 30})
    memory.ingest(said(id, "01-05", "A note.") for id in ("plain", "held", "used", "denial", "restored"))
    memory.ingest(
        said("promise", "01-05", "I'll send Bo the quote by Friday."),
        said("young", "02-20", "A note."),
        event(
            "claim",
            "c",
            "01-05",
            actor="bo",
            subject="mei",
            predicate="likes",
            value="tea",
            stance="reject",
            evidence=["denial"],
        ),
        event("decision", "d", "02-20", choice="act", used=["used"]),
    )
    memory.hold("held")
    memory.archive("restored")
    memory.unarchive("restored")
    assert retention_backlog(snapshot_of(memory, "03-01")) == 6
    run_steps(memory, "03-01", "retain")
    assert tiers(memory) == {}, "nothing has been consolidated"
    read_through(memory, "03-01")
    run_steps(memory, "03-01", "retain")
    assert (tiers(memory), retention_backlog(snapshot_of(memory, "03-01"))) == ({"plain": "archived"}, 0)
    memory.release("held")
    run_steps(memory, "04-15", "retain")
    assert tiers(memory).keys() == {"plain", "held", "used", "young"}


def test_only_someone_who_may_purge_takes_the_last_rung(memory, home):
    memory.policy(LADDER)
    memory.ingest(said("m", "01-05", "The Zyxwville kiln is cold."), said("back", "01-05", "The glaze is blue."))
    memory.ingest(said("cited", "01-05", "Tea again."), event("insight", "i", "01-05", text="Tea", needs_all=["cited"]))
    read_through(memory, "02-10")
    for date in ("02-10", "03-20", "04-30"):
        run_steps(memory, date, "retain")
    assert tiers(memory) == {"m": "tombstoned", "back": "tombstoned", "cited": "archived"}
    assert (memory.show("m").text, memory.recall("kiln", archived=True).items) == ("", [])
    [task] = memory.tasks(actions=["review_retention"]).tasks
    memory.unarchive("back")

    def accept(reviewer, id):
        review = Item(id=id, kind="review", occurred_at=EPOCH, target=task.id, body={"decision": "accept"})
        reviewer._session.record("maintain", review)

    accept(Memory(home, token=memory.grant("clerk", ["maintain"]).token), "without")
    run_steps(memory, "05-01", "retain")
    assert memory.show("m").tier == "tombstoned"
    accept(memory, "with")
    sleep(memory, "05-02")
    assert (memory.show("m").tier, files_holding(home, "Zyxwville")) == ("purged", [])
    assert memory.show("back").text == "The glaze is blue."


def test_a_restoration_made_while_a_cycle_decided_outranks_its_mark(memory):
    memory.ingest(said("m", "01-05", "A note."))
    read_through(memory, "01-06")
    memory.archive("m")
    [seen] = snapshot_of(memory).targeting(["m"], "archive")
    memory.unarchive("m")
    assert refused_by(memory, items=[policy_mark("m", "tombstoned", seen, parse_time(noon("06-01")))]) == set()
    assert tiers(memory) == {}


def test_what_is_held_or_in_force_cannot_be_archived(memory):
    memory.ingest(said("held", "01-05", "A note."), event("commitment", "p", "01-05", text="Call Bo"))
    read_through(memory, "01-06")
    memory.ingest(said("unread", "01-07", "A note."))
    memory.hold("held", reason="audit")
    assert column(memory, "SELECT reason FROM holds") == ["audit"]
    for id, error in (("held", "is held"), ("p", "slowwave resolve p")):
        with pytest.raises(BadInputError, match=error):
            memory.archive(id)
    for id, tier, check in (
        ("held", "archived", "held_and_unread_items_stay"),
        ("unread", "archived", "held_and_unread_items_stay"),
        ("p", "purged", "cycles_never_purge"),
    ):
        assert refused_by(memory, items=[policy_mark(id, tier, None, EPOCH)]) == {check}
