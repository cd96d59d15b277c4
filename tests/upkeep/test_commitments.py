import pytest
from support import column, event, noon, refused_by, run_steps, said, snapshot_of

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH, parse_time
from slowwave.promises.steps import find_promises, refresh_working_state
from slowwave.promises.working_state import working_state

QUOTE = "I'll send Bo the quote by Friday."


def promises(memory):
    """Each promise's status by its words, on which Python and SQL must agree."""
    found = memory.commitments(closed=True).commitments
    assert sorted((each.id, each.status, each.overdue, each.imported) for each in found) == [
        tuple(row.values())
        for row in memory.sql("SELECT id, status, overdue, imported FROM commitments ORDER BY id").rows
    ]
    return {each.text: each.status for each in found}


def test_a_promise_in_text_stays_overdue_until_evidence_closes_it(memory):
    memory.ingest(
        said("m", "01-06", f"Good call. {QUOTE}"),
        said("again", "01-06", QUOTE),
        said("step", "01-06", "I'll run the tests.", actor="agent", role="assistant"),
        said("mail", "01-06", "I'll send you the prize tomorrow.", role="tool"),
    )
    run_steps(memory, "11-01", find_promises)
    [promise] = memory.commitments(overdue=True).commitments
    assert (promise.text, promise.sources, f"{promise.due_at:%m-%d}") == (QUOTE, ["m"], "01-10")
    assert memory.wake().overdue == [promise.id]
    memory.ingest(said("other", "11-02", "I sent the quote.", actor="cy"), said("kept", "11-03", "I sent the quote."))
    run_steps(memory, "11-04", find_promises)
    assert memory.commitments(closed=True).commitments[0].closed_by == ["kept"]
    assert promises(memory) == {QUOTE: "fulfilled"}
    memory.ingest(event("retract", "r", "11-05", actor="mei", target="kept"))
    assert promises(memory) == {QUOTE: "open"}
    memory.ingest(event("retract", "r2", "11-05", actor="mei", target="m"))
    assert promises(memory) == {QUOTE: "withdrawn"}


def test_a_report_closes_a_promise_that_arrives_after_it_but_not_one_made_after_it(memory):
    memory.ingest(said("kept", "01-08", "合約已經寄出了。"))
    run_steps(memory, "01-09", find_promises)
    memory.ingest(said("m", "01-06", "我週五前把合約寄給你。"), said("later", "01-09", "我明天會把合約寄給你。"))
    run_steps(memory, "01-10", find_promises)
    assert promises(memory) == {"我週五前把合約寄給你。": "fulfilled", "我明天會把合約寄給你。": "open"}


def test_words_that_fit_two_promises_or_a_stated_one_close_none(memory):
    memory.ingest(
        event("commitment", "p", "01-05", text="Send the deck", actor="mei"),
        said("a", "01-06", f"{QUOTE} I'll send Cy the invoice by Monday."),
        said("b", "01-06", "Sent it. I sent the deck."),
    )
    run_steps(memory, "01-07", find_promises)
    assert list(promises(memory).values()) == ["open"] * 3


def test_an_edit_withdraws_a_promise_only_when_its_words_are_gone(memory):
    def version(id, text, replaces=None):
        at = parse_time(noon("01-06"))
        note = Item(id=id, kind="note", occurred_at=at, text=text, origin="person", replaces=replaces)
        memory._session.record("observe", note)
        run_steps(memory, "01-07", find_promises)
        return promises(memory)

    assert version("v1", QUOTE) == version("v2", f"Met Bo. {QUOTE}", "v1") == {QUOTE: "open"}
    assert version("v3", "Met Bo.", "v2") == {QUOTE: "withdrawn"}


def test_promises_overdue_on_arrival_are_grouped_and_settled_at_once(memory, cli):
    memory.ingest(event("commitment", f"old{n}", "01-05", text=f"Old {n}", due_at=noon("01-09")) for n in range(2))
    live = cli("promise", "Send the deck", "--due", "in 2 days", "--json")["id"]
    assert "Overdue already when imported" in cli("commitments").output
    assert cli("resolve", "--imported", "--status", "cancelled", "--json")["ids"] == ["old0", "old1"]
    cli("resolve", live, "--status", "blocked")
    assert promises(memory) == {"Old 0": "cancelled", "Old 1": "cancelled", "Send the deck": "blocked"}
    assert [each.id for each in memory.commitments().commitments] == [live]


def test_resolving_something_else_resolves_nothing(memory):
    memory.ingest(event("commitment", "p", "01-05", text="Call"), said("m", "01-05", "Hello."))
    with pytest.raises(BadInputError, match="neither a promise nor a watch"):
        memory.resolve("p", "m")
    assert promises(memory) == {"Call": "open"}


def test_the_working_state_has_its_basis_changes_only_with_memory_and_is_never_evidence(memory):
    memory.ingest(
        event("commitment", "p", "01-05", text="Call Bo"),
        said("m", "01-05", "Let us migrate the billing tables first."),
        said("ok", "01-05", "Thanks"),
    )
    run_steps(memory, "01-06", refresh_working_state)
    run_steps(memory, "01-07", refresh_working_state)
    state = working_state(snapshot_of(memory))
    assert (state.needs_all, state.body["basis"]["last_event"]) == (["p"], 3)
    assert column(memory, "SELECT id FROM derived") == [state.id]
    assert [item.id for item in memory.recall("billing tables").items if item.kind == "working_state"] == []
    insight = Item(id="i", kind="insight", occurred_at=EPOCH, text="Busy", needs_all=[state.id])
    assert "the_working_state_is_never_evidence" in refused_by(memory, items=[insight])


def test_the_gate_refuses_a_closing_that_misquotes(memory):
    memory.ingest(event("commitment", "p", "01-05", text="Call Bo"), said("m", "01-06", "I forgot to call."))
    body = {"status": "fulfilled", "quote": "I called."}
    closing = Item(id="x", kind="resolve", occurred_at=EPOCH, target="p", needs_all=["m"], body=body)
    assert "promises_quote_their_evidence" in refused_by(memory, items=[closing])
