import pytest
from support import claimed, column, event, noon, refused_by, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.model.item import Item
from slowwave.model.times import EPOCH
from slowwave.upkeep.salience import reasons_for, reasons_for_many
from slowwave.upkeep.steps import metabolize
from slowwave.upkeep.strength import scores


def scored(memory, date, *ids):
    snapshot = snapshot_of(memory, date)
    return scores(snapshot, snapshot.fetch(ids).values())


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("The lobby has a new plant.", []),
        ("An undecided terror of brokers.", []),
        ("No, I meant the staging bucket.", ["correction"]),
        ("We decided on Postgres after the deploy FAILED.", ["decision", "failure"]),
        ("It turns out the cache was cold.", ["surprise"]),
        ("我们决定用Postgres，部署error了", ["decision", "failure"]),
        ("沒想到第一次就成功", ["surprise", "first"]),
    ],
)
def test_salience_has_the_same_reasons_one_at_a_time_and_column_wise(text, reasons):
    item = Item(id="m", kind="message", occurred_at=EPOCH, origin="person", text=text)
    assert reasons_for(item) == reasons_for_many([item])[0] == reasons


def test_strength_halves_with_time_whatever_is_read_or_slept(memory):
    memory.ingest(said("m", "01-01", "The lobby has a new plant."), said("d", "01-01", "We decided to water it."))
    before = {id: found.strength for id, found in scored(memory, "01-31", "m", "d").items()}
    assert before == pytest.approx({"m": 0.25, "d": 0.4})
    memory.recall("lobby plant")
    for date in ("01-02", "01-20"):
        run_steps(memory, date, metabolize)
    assert {id: memory.show(id, at=noon("01-31")).strength for id in before} == before
    assert memory.sql("SELECT id, reasons FROM salience").rows == [{"id": "d", "reasons": ["decision"]}]


def test_use_reinforces_at_once_and_retrieval_does_not(memory):
    memory.ingest(said(id, "01-01", "A note.") for id in ("used", "seen"))
    memory.ingest(event("decision", "d", "01-31", choice="act", retrieved=["used", "seen"], used=["used", "used"]))
    for _ in range(2):
        found = scored(memory, "01-31", "used", "seen")
        assert (found["used"].strength, found["seen"].strength) == pytest.approx((0.625, 0.25))
        assert (found["used"].salience, found["used"].utility) == (0.5, 0.5)
        run_steps(memory, "01-31", metabolize)
    assert scored(memory, "01-30", "used")["used"].uses == {}


def test_identity_promises_rules_and_held_items_do_not_fade(memory):
    memory.ingest(
        claimed("name", "01-01", "name", "Mei"),
        claimed("taste", "01-01", "likes", "tea"),
        event("commitment", "open", "01-01", text="Call Bo"),
        event("commitment", "kept", "01-01", text="Call Cy"),
        event("resolve", "r", "01-02", target="kept", status="fulfilled"),
        event("constraint", "rule", "01-01", text="Never push to main."),
        event("skill", "untried", "01-01", name="deploy", family="deploys", procedure=["Ship it"]),
        said("held", "01-01", "The contract."),
    )
    memory.hold("held")
    found = scored(memory, "12-31", "name", "taste", "open", "kept", "rule", "untried", "held")
    assert {id for id, each in found.items() if each.strength == each.salience} == {"name", "open", "rule", "held"}
    assert found["taste"].strength < 0.001
    assert memory.belief("mei", "likes").status == "accepted"


def test_the_first_success_is_the_earliest_by_date_however_it_arrives(memory):
    for id, date in (("later", "01-09"), ("first", "01-03"), ("between", "01-05")):
        memory.ingest(event("outcome", id, date, family="deploys", status="success"))
        run_steps(memory, "01-10", metabolize)
    assert [id for id, each in scored(memory, "01-10", "later", "first", "between").items() if each.reasons] == [
        "first"
    ]


def test_utility_moves_only_by_the_graded_outcome_of_a_decision_that_used_the_memory(memory, home):
    def outcome(id, attempt, status):
        return event("outcome", id, "01-03", family="deploys", attempt=attempt, status=status)

    observer = Memory(home, token=memory.grant("ci", ["record_outcome"], independent=True).token)
    memory.ingest(said(id, "01-01", "A note.") for id in ("good", "bad", "seen", "boast"))
    for id in ("good", "bad", "boast"):
        memory.ingest(
            event("decision", f"d-{id}", "01-02", choice="act", retrieved=["seen"], used=[id]),
            event("attempt", f"a-{id}", "01-02", family="deploys", decision=f"d-{id}"),
        )
    memory.ingest(outcome("own", "a-boast", "success"))
    observer.ingest(
        outcome("o1", "a-good", "success"), outcome("o2", "a-good", "success"), outcome("o3", "a-bad", "failure")
    )
    run_steps(memory, "01-04", metabolize)
    utility = {id: each.utility for id, each in scored(memory, "01-04", "good", "bad", "seen", "boast").items()}
    assert utility == pytest.approx({"good": 2 / 3, "bad": 1 / 3, "seen": 0.5, "boast": 0.5})
    [credit] = memory.show("good").credits
    assert (credit.decision, credit.attempt, credit.outcomes) == ("d-good", "a-good", ["o1", "o2"])
    observer.ingest(outcome("disputed", "a-good", "failure"))
    run_steps(memory, "01-05", metabolize)
    assert memory.show("good").utility == 0.5
    assert column(memory, "SELECT status FROM uses ORDER BY memory") == ["failure", None, "unknown"]
    body = {"decision": "d-boast", "outcomes": ["own"], "status": "success", "reward": 1.0}
    unearned = Item(id="c", kind="credit", occurred_at=EPOCH, target="boast", needs_all=["d-boast", "own"], body=body)
    assert refused_by(memory, items=[unearned], salience=[{"id": "good", "salience": 1.5}]) == {
        "use_and_utility_rest_on_a_decision",
        "salience_is_a_share",
    }
