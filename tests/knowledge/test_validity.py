import random

import pytest
from support import claimed, event, noon, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item
from slowwave.model.times import parse_time
from slowwave.warehouse.changes import Changes


def insight(id, **needs):
    return event("insight", id, "01-06", text=f"Insight {id}", **needs)


def retraction(target, actor="mei", date="01-08"):
    return event("retract", f"r-{target}-{actor}", date, actor=actor, target=target)


def validity_of(memory, *ids):
    """By Python, once the view is seen to agree."""
    with snapshot_of(memory) as snapshot:
        found = validities(snapshot, snapshot.fetch(ids).values())
        view = {row["id"]: row["validity"] for row in snapshot.sql("FROM validity")}
        assert {id: view.get(id, found[id]) for id in ids} == found
    return [found[id] for id in ids]


def standing_of(memory, id):
    with snapshot_of(memory) as snapshot:
        found = item_states(snapshot, [snapshot.get(id)])[id]
        assert (snapshot.value("SELECT standing FROM withdrawn WHERE id = ?", id) or "active") == found
    return found


def test_a_retraction_reaches_all_of_but_not_any_of(memory):
    memory.ingest(
        *(said(id, "01-05", "Kiln note") for id in "ab"),
        insight("both", needs_all=["a", "b"]),
        insight("either", needs_any=["a", "b"]),
        insight("deeper", needs_all=["both"]),
        retraction("a"),
    )
    assert validity_of(memory, "both", "either", "deeper") == ["needs_review", "current", "needs_review"]


def test_a_missing_source_or_a_loop_is_unverifiable_unless_another_input_will_do(memory):
    memory.ingest(
        said("a", "01-05", "Kiln note"),
        insight("lost", needs_all=["a", "nowhere"]),
        insight("x", needs_all=["y"]),
        insight("y", needs_all=["x"]),
        insight("p", needs_any=["q", "a"]),
        insight("q", needs_all=["p"]),
    )
    assert validity_of(memory, "lost", "x", "y", "p", "q") == ["unverifiable"] * 3 + ["current"] * 2


def test_depth_has_no_limit(memory):
    memory.ingest(said("0", "01-05", "Kiln note"), [insight(str(n + 1), needs_all=[str(n)]) for n in range(1100)])
    snapshot = snapshot_of(memory)
    assert validities(snapshot, [snapshot.get("1100")]) == {"1100": "current"}
    memory.ingest(retraction("0"))
    snapshot = snapshot_of(memory)
    assert validities(snapshot, [snapshot.get("1100")]) == {"1100": "needs_review"}


@pytest.mark.parametrize("seed", range(3))
def test_python_and_sql_agree_on_any_graph(memory, seed):
    chance, ids = random.Random(seed), [f"n{n}" for n in range(80)]
    memory.ingest(said(id, "01-05", "Kiln note") for id in ids[:30])
    for place, id in enumerate(ids[30:], 30):
        near = [*ids[: place + 4], "nowhere"]
        needs = {group: chance.sample(near, chance.randrange(3)) for group in ("needs_all", "needs_any")}
        memory.ingest(insight(id, **needs))
    memory.ingest(retraction(id, "owner") for id in chance.sample(ids, 8))
    assert len(set(validity_of(memory, *ids))) == 3


@pytest.mark.parametrize("crowd", [0, 1100])
def test_late_evidence_shakes_the_summary_of_its_period_only(memory, crowd):
    memory.ingest(said("a", "01-05", "Kiln note"))
    body = {"tier": "week", "covers": {"from": noon("01-01"), "until": noon("01-08"), "last_event": 1}}
    summary = Item(
        id="s",
        kind="digest",
        key="2025-W01",
        text="Kiln note [#a]",
        occurred_at=parse_time(noon("01-09")),
        needs_all=["a"],
        body=body,
    )
    run_steps(memory, "01-09", lambda *_: Changes().derive([summary]))
    memory.ingest([said(f"n{n}", "01-08", "Next week") for n in range(crowd + 1)], said("t", "01-06", "x", role="tool"))
    assert validity_of(memory, "s") == ["current"]
    memory.ingest(said("late", "01-06", "Found in a drawer"))
    assert validity_of(memory, "s") == ["needs_review"]


@pytest.mark.parametrize(
    ("can", "actor", "standing"),
    [
        (None, "mei", "retracted"),
        (None, "owner", "retracted"),
        (None, "bo", "active"),
        (["observe", "maintain"], "bo", "retracted"),
        (["observe"], "mei", "active"),
        (["observe"], "owner", "active"),
    ],
)
def test_only_its_actor_or_a_maintainer_retracts_a_claim(memory, home, can, actor, standing):
    memory.ingest(claimed("c", "01-05", "uses", "vim"))
    writer = Memory(home, token=memory.grant("bot", can).token) if can else memory
    writer.ingest(retraction("c", actor))
    assert standing_of(memory, "c") == standing


def test_a_token_retracts_what_it_wrote_for_the_same_actor(memory, home):
    bot = Memory(home, token=memory.grant("bot", ["observe"]).token)
    bot.ingest(claimed("c", "01-05", "uses", "vim"), retraction("c", "bo"))
    assert standing_of(memory, "c") == "active"
    bot.ingest(retraction("c", "Mei"))
    assert standing_of(memory, "c") == "retracted"
