"""What the agent was in the middle of, as of a cycle. It is a view of memory, and never evidence."""

from slowwave.model.item import SYSTEM, Item, make_id
from slowwave.model.kinds.promises import WorkingState
from slowwave.model.report import section
from slowwave.model.times import parse_time
from slowwave.promises.commitments import Commitment
from slowwave.promises.watches import Watch
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot

KIND = "working_state"
_MOST = 8  # lines of each part


def working_state(snapshot: Snapshot) -> Item | None:
    """The latest. Its body holds `basis`, and `parts`: each title with its lines as {id, text, context}."""
    latest = snapshot.find(kind=KIND, key=None, derived=True, order="-seq", limit=1)
    return latest[0] if latest else None


def rebuilt_state(snapshot: Snapshot, promises: list[Commitment], armed: list[Watch]) -> Item | None:
    """A new version, or None if the latest still says the same."""
    # Old promises from an import would crowd out those that are live.
    live = sorted(promises, key=lambda promise: promise.imported)[:_MOST]
    parts = {
        "Open promises": [_line(promise.id, str(promise), promise.context) for promise in live],
        "Watching": [_line(watch.watch_id, str(watch), watch.context) for watch in armed[:_MOST]],
    }
    before = working_state(snapshot)
    if before and WorkingState.of(before).parts == parts and not _is_behind(snapshot, WorkingState.of(before)):
        return None
    text = [row for title, lines in parts.items() for row in section(title, [str(line["text"]) for line in lines])]
    return Item(
        id=make_id("state", snapshot.manifest.commit, snapshot.clock),
        kind=KIND,
        occurred_at=snapshot.clock,
        text="\n".join(text).strip(),
        replaces=before.id if before else None,
        needs_all=[str(line["id"]) for lines in parts.values() for line in lines],
        body=WorkingState(basis=snapshot.basis().model_dump(mode="json"), parts=parts).as_dict(),
    )


def _is_behind(snapshot: Snapshot, state: WorkingState) -> bool:
    """A briefing tells what is new since this state, so it must keep up with the evidence."""
    arrived, dated = Range(after=state.basis["last_event"]), Range(after=parse_time(state.basis["clock"]))
    if snapshot.exists(seq=arrived, origin=Not(SYSTEM), derived=False):
        return True
    return snapshot.exists(occurred_at=dated, origin=Not(SYSTEM), derived=False)


def _line(id: str, text: str, context: list[str]) -> dict[str, object]:
    return {"id": id, "text": text, "context": context}
