from dataclasses import replace
from datetime import timedelta

import pytest
from support import column, noon, refused_by, run_steps, said, sleep, snapshot_of, space_of

from slowwave.expectations import gate
from slowwave.expectations.check import Check, Expectation
from slowwave.model.access import CYCLE, LOCAL_OWNER
from slowwave.model.item import Item
from slowwave.model.times import parse_time
from slowwave.warehouse import inbox, keyed, parquet
from slowwave.warehouse.changes import Changes

WHEN = parse_time(noon("01-06"))
SOUND = Item(id="idea", kind="insight", occurred_at=WHEN, text="Slow firings crack less.", needs_all=["a"])
EVENT = Item(id="e", kind="message", origin="person", occurred_at=WHEN, received_at=WHEN, principal="owner", seq=9)


@pytest.fixture(autouse=True)
def _one_message(memory):
    memory.ingest(said("a", "01-05", "The slow firing gave no cracks."))


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ({"needs_all": ["nowhere"]}, "derived_inputs_exist"),
        ({"needs_all": []}, "derived_text_names_its_inputs"),
        ({"occurred_at": WHEN + timedelta(days=300)}, "derived_is_not_from_the_future"),
        ({"kind": "policy"}, "authority_is_never_derived"),
        ({"kind": "lesosn"}, "kinds_are_declared"),
    ],
)
def test_a_bad_item_is_quarantined_with_its_reason_and_the_rest_commits(memory, fault, check):
    for _ in range(2):
        assert refused_by(memory, items=[replace(SOUND), replace(SOUND, id="bad", **fault)]) == {check}
    assert column(memory, "select id from derived") == ["idea"]
    [row] = memory.sql("select item, check_name, reason, content->>'text' as text from quarantine").rows
    assert (row["item"], row["check_name"], row["text"]) == ("bad", check, SOUND.text) and row["reason"]
    assert set(column(memory, "select check_name from gate_results where status = 'failed'")) == {check}


@pytest.mark.parametrize(
    ("events", "check"),
    [
        ([EVENT, EVENT], "event_ids_are_unique"),
        ([replace(EVENT, principal="")], "events_are_attributed"),
        ([replace(EVENT, origin="oracle")], "events_have_an_origin"),
    ],
)
def test_a_malformed_event_is_refused(memory, events, check):
    with snapshot_of(memory) as snapshot:
        changes = Changes(frames={"events": parquet.from_keyed([keyed.to_row(event) for event in events])})
        assert {refusal.check for refusal in gate.store(snapshot, changes, CYCLE, "test").refusals} == {check}


def test_a_cycle_with_no_status_or_an_earlier_clock_is_refused(memory):
    row = {"id": "cycle-1", "status": "completed", "started_at": WHEN}
    assert refused_by(memory, cycle_log=[row]) == set()
    assert refused_by(memory, cycle_log=[{**row, "status": None}]) == {"cycles_have_a_status"}
    assert refused_by(memory, cycle_log=[{**row, "started_at": WHEN - timedelta(days=1)}]) == {
        "the_clock_never_goes_back"
    }


def test_a_refused_event_leaves_every_read_and_is_reported(memory):
    inbox.append(space_of(memory), [replace(EVENT, origin="oracle", text="A cracked bowl.")], LOCAL_OWNER)
    assert "refused 1 row" in str(sleep(memory, "01-07"))
    assert column(memory, "select id from evidence") == ["a"]
    assert "e" not in [item.id for item in memory.recall("cracked bowl").items]
    assert memory.verify().ok


def test_what_rests_on_a_refused_row_or_shares_its_unit_falls_with_it(memory):
    changes = Changes().derive([replace(SOUND, id="bad", needs_all=[]), replace(SOUND, id="twin")], unit="pair")
    changes.derive([replace(SOUND, id="child", needs_all=["twin"]), replace(SOUND)])
    run_steps(memory, "01-07", lambda snapshot, cycle: changes)
    assert column(memory, "select id from derived") == ["idea"]
    assert column(memory, "select item from quarantine order by 1") == ["bad", "child", "twin"]


def test_a_warning_lets_the_row_through_and_reaches_the_report(memory):
    memory.ingest({"type": "message", "id": "old", "at": "1970-01-02T00:00:00Z", "text": "A clock was unset."})
    assert "event_dates_are_plausible" in str(sleep(memory, "01-07", quick=True))
    assert column(memory, "select count(commit_no) from events where id = 'old'") == [1]


def test_a_check_that_cannot_run_stores_nothing_and_says_so(memory, monkeypatch):
    broken = Check(
        "broken", "derived", "never", [Expectation("ExpectColumnValuesToBeBetween", "text", {"min_value": 1})]
    )
    monkeypatch.setattr(gate, "checks_of", lambda space: [broken])
    with pytest.raises(gate.GateError, match="broken could not run"):
        refused_by(memory, items=[replace(SOUND)])
    assert column(memory, "select count(*) from derived") == column(memory, "select count(*) from quarantine") == [0]


@pytest.mark.parametrize(
    ("body", "reason"), [({}, 'the field "reason" is missing'), ({"reason": 2}, '"reason" cannot be of type integer')]
)
def test_a_body_that_does_not_fit_its_kind_is_refused_with_the_field(memory, body, reason):
    assert refused_by(memory, items=[replace(SOUND, kind="spared", body=body)]) == {"bodies_fit_their_kind"}
    assert reason in column(memory, "select reason from quarantine")[0]


def test_a_lesson_with_no_weight_is_refused(memory):
    lesson = replace(SOUND, kind="lesson", body={"roots": 1, "reasons": ["marked"]})
    assert refused_by(memory, items=[lesson]) == {"lessons_have_roots_and_a_reason"}
