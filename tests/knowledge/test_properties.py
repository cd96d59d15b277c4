"""Seeded histories of claims, messages, retractions and merges."""

import random
from itertools import product

import pytest
from support import claimed, event, noon, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.knowledge import reconciliation, steps
from slowwave.knowledge.beliefs import claim_statuses, conflicts
from slowwave.knowledge.constraints import constraints_in_force, rules_in_force
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.slots import load_slots
from slowwave.model.times import parse_time
from slowwave.text.names import name_key

ACTORS = ("mei", "Mei", "bo", "林")
SUBJECTS = ("mei", "bo", "林", "crew")
PLACES = ("Graz", "GRAZ", "Ipoh", "臺南", "台南")
CONTEXTS = ([], [], [], ["a"], ["b"], ["a", "b"])
SAYINGS = ("I live in {}.", "I moved to {} last month.", "I no longer live in {}.", "I like {}.", "I hate {}.")
SAYINGS += ("My email is {}@example.com.", "My new email is {}@example.com.")
RULES = ("Use npm from now on.", "Use pnpm, not npm.", "Never use pnpm.", "Never push to main.", "以後都用 bun")
RULES += ("Always deploy to blue.", "Always deploy to green.", "From now on deploy to green instead.")
DATES = ("01-20", "03-05", "06-01")


@pytest.fixture(params=range(20))
def seed(request, monkeypatch):
    """The gate's checks would take most of the time, so only the first seed runs them."""
    if request.param:
        monkeypatch.setattr("slowwave.expectations.gate._check", lambda *_: [])
    return request.param


def day(chance):
    return f"{chance.randint(1, 4):02}-{chance.choice((5, 15, 25)):02}"


def history(chance, size):
    events = []
    for number in range(size):
        id, date, actor, roll = f"e{number}", day(chance), chance.choice(ACTORS), chance.random()
        context, earlier = chance.choice(CONTEXTS), chance.choice(events) if events else None
        if roll < 0.55 or not earlier:
            since, until = sorted((day(chance), day(chance)))
            maybe = {"valid_from": noon(since), "stance": "reject", "evidence": [earlier["id"] if earlier else "none"]}
            maybe |= {"valid_until": noon(until)} if since < until else {}
            fields = {name: value for name, value in maybe.items() if chance.random() < 0.25}
            about = chance.choice(("lives_in", "likes")), chance.choice(PLACES), actor, chance.choice(SUBJECTS)
            events.append(claimed(id, date, *about, context=context, **fields))
        elif roll < 0.75:
            events.append(said(id, date, chance.choice(SAYINGS).format(chance.choice(PLACES)), actor))
        elif roll < 0.82:
            events.append(said(id, date, chance.choice(RULES), "owner", context=context))
        elif roll < 0.87:
            events.append(event("constraint", id, date, text=chance.choice(RULES), context=context))
        else:
            events.append(event("retract", id, date, actor=chance.choice((actor, "owner")), target=earlier["id"]))
    return events


def think(memory, date):
    run_steps(memory, date, steps.consolidate, reconciliation.weigh_new_claims)


def everything_believed(memory):
    snapshot = snapshot_of(memory)
    slots = load_slots(snapshot, Entities(snapshot), product(SUBJECTS, ("lives_in", "likes")))
    verdicts = [
        slot.judge(parse_time(noon(date)), context)
        for slot, date, context in product(slots.values(), DATES, ([], ["a", "b"]))
    ]
    found = [
        {"status": verdict.status, "claims": [(period.claim.id, state) for period, state in verdict.states.items()]}
        for verdict in verdicts
    ]
    return found, conflicts(snapshot), [rule.id for rule in constraints_in_force(snapshot, ["a"])]


def test_beliefs_depend_neither_on_the_order_of_arrival_nor_on_when_cycles_ran(home, seed):
    chance = random.Random(seed)
    events = history(chance, 150)
    at_once, in_pieces = Memory(home, "at-once"), Memory(home, "in-pieces")
    at_once.ingest(events)
    think(at_once, "05-01")
    chance.shuffle(events)
    for piece, date in enumerate(("02-10", "03-20", "05-01")):
        in_pieces.ingest(events[piece::3])
        think(in_pieces, date)
    expected = everything_believed(at_once)
    assert everything_believed(in_pieces) == expected
    assert len({belief["status"] for belief in expected[0]}) >= 3 and expected[1]


def test_python_and_the_sql_views_agree(memory, seed):
    chance = random.Random(seed)
    memory.ingest(history(chance, 200))
    run_steps(memory, "05-01", steps.consolidate)
    if seed % 2:
        memory.unmerge(memory.merge("crew", "mei").id)
        memory.merge("林", "bo")
    ranked = seed % 4 > 1
    if ranked:
        memory.policy({"beliefs.precedence": ["林"], "beliefs.precedence_for": {"likes": []}})
    with snapshot_of(memory) as snapshot:
        date = DATES[seed % 3]
        rows = snapshot.sql(f"FROM beliefs_at('{noon(date)}')")
        in_sql = {
            (r["entity"], r["predicate"], name_key(r["value"]), r["stance"], tuple(r["context"])): r["status"]
            for r in rows
        }
        assert in_sql == by_python(memory, date, merged={"林": "bo"} if seed % 2 else {})
        statuses = claim_statuses(snapshot, snapshot.of_kind("claim"))
        retracted = snapshot.sql("SELECT id FROM claims WHERE standing = 'retracted'")
        assert {row["id"] for row in retracted} == {id for id, status in statuses.items() if status == "retracted"}
        disputed = snapshot.sql("SELECT DISTINCT entity, predicate, context FROM beliefs WHERE status = 'contested'")
        assert len(disputed) == len(conflicts(snapshot))
        assert disputed or ranked  # a precedence may settle them all
        rules = snapshot.sql("SELECT id, roots FROM constraints WHERE status = 'in_force'")
        assert {r["id"]: r["roots"] for r in rules} == {
            said[0].id: len(said) for said in rules_in_force(snapshot, None)
        }


def by_python(memory, date, merged):
    found, order = {}, ["contested", "accepted", "uncertain", "rejected"]
    for subject in SUBJECTS:
        for predicate in ("lives_in", "likes", "dislikes", "email"):
            for context in CONTEXTS[2:]:
                belief = memory.belief(subject, predicate, valid_at=parse_time(noon(date)), context=context)
                for side in (side for side in belief.sides if side.context == context):
                    key = merged.get(subject, subject), predicate, name_key(side.value), side.stance, tuple(context)
                    status = side.state.replace("overruled", "rejected")
                    found[key] = min(status, found.get(key, status), key=order.index)
    return found


def test_names_have_the_same_key_in_python_and_sql(memory):
    names = [
        "  Ana\u3000SILVA\t",
        "ＡＢＣ－１",
        "Straße",
        "İZMİR",
        "ΟΔΟΣ",
        "Cafe\u0301",
        "臺北",
        "a\u200b\u00a0b\x1f",
        "O'Neil",
    ]
    with snapshot_of(memory) as snapshot:
        assert [snapshot.value("SELECT name_key(?)", name) for name in names] == list(map(name_key, names))
