from dataclasses import replace
from datetime import timedelta

import pytest
from support import claimed, column, event, noon, refused_by, run_steps, said, snapshot_of, space_of
from upkeep_support import mark_consolidated, watch

from slowwave.cycle import Cycle
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.settings import Settings
from slowwave.model.times import now, parse_time
from slowwave.promises.steps import settle_watches
from slowwave.promises.watches import fired_watches, settle, watches_due, watches_need_full_cycle
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def statuses(memory):
    found = {each.watch_id: each.status for each in memory.watches(ended=True).watches}
    assert found == {row["id"]: row["status"] for row in memory.sql("FROM watches").rows}
    return found


def settle_now(memory, later=timedelta()):
    memory._session.store("maintain", "test", lambda s: Changes().derive(settle(s).results), at=now() + later)


def test_a_cycle_past_the_deadline_leaves_no_watch_armed_whatever_its_budget(memory):
    memory.policy({"budget.rows": 1, "budget.batches": 1})
    memory.ingest(
        said("before", "01-04", "The invoice is attached.", actor="bo"),
        watch("quiet", "silence", "01-08", actor="bo"),
        watch("answered", "silence", "01-08", actor="cy"),
        watch("unmet", "delta", "01-08", contains="invoice"),
        watch("met", "delta", "01-08", contains="APPROVED", actor="Cy"),
        watch("chinese", "delta", contains="報價"),
        watch("patient", "delta", contains="refund"),
        said("m", "01-08", "Approved：報價沒問題", actor="cy"),
        said("late", "01-09", "Here is the invoice.", actor="bo"),
    )
    assert watches_due(snapshot_of(memory, "01-10"))
    run_steps(memory, "01-10", settle_watches, settle_watches)
    assert statuses(memory) == {
        **dict.fromkeys(["quiet", "met", "chinese"], "fired"),
        "answered": "disarmed",
        "unmet": "expired",
        "patient": "armed",
    }
    assert column(memory, "SELECT event FROM watch_firings ORDER BY watch_id") == ["m", "m", None]
    assert not watches_due(snapshot_of(memory))


def test_an_armed_watch_sees_events_that_arrive_late_or_early(memory):
    memory.ingest(watch("late", "silence", "01-20", actor="bo"), watch("early", "delta", actor="cy"))
    memory.ingest(said("future", "01-15", "Hello.", actor="cy"))
    run_steps(memory, "01-10", settle_watches)
    assert set(statuses(memory).values()) == {"armed"}
    memory.ingest(said("old", "01-06", "Hello.", actor="bo"))
    run_steps(memory, "01-21", settle_watches)
    assert statuses(memory) == {"late": "disarmed", "early": "fired"}


def test_an_answer_still_in_the_inbox_prevents_a_silence(memory):
    memory.ingest(watch("w", "silence", "01-08", actor="bo"), said("m", "01-07", "Yes.", actor="bo"))
    clock = parse_time(noon("01-09"))
    drained = Snapshot(space_of(memory), clock, with_inbox=False)
    [(result, _)] = settle_watches(drained, Cycle("c", 1, clock, Settings())).items
    assert result.body["status"] == "disarmed"


def test_retracted_and_injected_words_match_nothing(memory):
    memory.ingest(
        watch("w", "delta", contains="invoice"),
        said("prompt", "01-06", "Watching for invoice", role="system"),
        said("m", "01-06", "The invoice."),
        event("retract", "r", "01-06", actor="mei", target="m"),
    )
    assert not watches_due(snapshot_of(memory))


def test_a_silence_on_claims_waits_until_the_text_is_consolidated(memory):
    memory.ingest(
        watch("moved", "silence", "01-08", subject="mei", predicate="lives_in"),
        watch("hired", "silence", "01-08", predicate="works_at"),
        said("m", "01-06", "Lyon is home now."),
    )
    assert watches_need_full_cycle(snapshot_of(memory))
    assert not watches_due(snapshot_of(memory))
    memory.ingest(claimed("c", "01-06", "lives_in", "Lyon"))
    run_steps(memory, "01-09", mark_consolidated, settle_watches)
    assert statuses(memory) == {"moved": "disarmed", "hired": "fired"}


def test_a_firing_needs_attention_until_resolved_and_rearming_lets_it_fire_once_more(memory, cli):
    cli("watch", "add", "delta", "--contains", "invoice", "--id", "w")
    memory.remember("The first invoice.")
    with pytest.raises(BadInputError, match="about to fire"):
        memory.rearm("w")
    settle_now(memory)
    assert [each.watch_id for each in fired_watches(snapshot_of(memory))] == ["w"]
    assert "fired" in cli("watch", "list").output
    cli("resolve", "w")
    assert (fired_watches(snapshot_of(memory)), statuses(memory)) == ([], {"w": "fired"})
    cli("watch", "rearm", "w", "--due", "in 3 days")
    assert (statuses(memory), watches_due(snapshot_of(memory))) == ({"w": "armed"}, False)
    second = memory.remember("The second invoice.").id
    settle_now(memory)
    assert column(memory, "SELECT generation FROM watch_firings ORDER BY 1") == [1, 2]
    assert [each.event for each in fired_watches(snapshot_of(memory))] == [second]


def test_resolving_an_armed_watch_disarms_it(memory):
    memory.ingest(watch("w", "silence", "01-08", actor="bo"))
    memory.resolve("w", status="cancelled")
    assert (statuses(memory), watches_due(snapshot_of(memory))) == ({"w": "disarmed"}, False)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["silence", "--actor", "bo"], "needs a deadline"),
        (["delta"], "Say what to match"),
        (["delta", "--actor", "bo", "--due", "2020-01-01"], "has passed"),
        (["delta", "--actor", "bo", "--due", "tomorrow or whenever"], "not a deadline"),
        (["loud", "--actor", "bo"], "'delta' or 'silence'"),
    ],
)
def test_a_watch_that_could_not_work_is_refused(cli, arguments, error):
    assert error in cli("watch", "add", *arguments, exits=1).output


def test_the_gate_refuses_a_watch_that_ends_out_of_turn(memory):
    memory.ingest(watch("w", "silence", "07-01", actor="bo"))
    [firing] = settle(snapshot_of(memory, "07-02")).results
    early = replace(firing, occurred_at=parse_time(noon("06-01")))
    assert refused_by(memory, "06-01", items=[early]) == {"watches_end_once_and_in_turn"}
    assert refused_by(memory, "07-02", items=[replace(firing, id="second")]) == {"watches_end_once_and_in_turn"}
    odd = Item(id="odd", kind="watch_result", occurred_at=early.occurred_at, target="w", body={"generation": 1})
    assert "watches_end_in_a_known_way" in refused_by(memory, items=[odd])


def test_a_match_ignores_case_width_and_spacing_and_takes_signs_literally(memory):
    wanted = {"case": "INVOICE no", "wide": "PO-7", "chinese": "發票", "signs": "it's 100%", "absent": "1_0"}
    memory.ingest(*(watch(id, "delta", contains=words) for id, words in wanted.items()))
    texts = ["The Invoice \n No. 4", "ＰＯ-７ is in", "發票到了", "It's 100% done"]
    memory.ingest(*(said(f"m{n}", "01-06", text) for n, text in enumerate(texts)))
    run_steps(memory, "01-07", "forecast")
    assert column(memory, "SELECT watch_id FROM watch_firings ORDER BY 1") == ["case", "chinese", "signs", "wide"]


def test_a_firing_quotes_its_event_unless_that_is_withdrawn_or_from_another_project(memory):
    memory.ingest(watch("here", "delta", actor="bo"), watch("there", "delta", actor="cy"))
    memory.ingest(said("m", "01-06", "Paid.", "bo"), said("n", "01-06", "Merged.", "cy", context=["other"]))
    run_steps(memory, "01-07", "forecast")
    texts = [each.text for each in memory.watches().watches]
    assert texts == ['“Paid.” [#m] matched actor "bo"', '[#n] matched actor "cy"']
    memory.retract("m")
    assert "Paid" not in str(memory.watches())
