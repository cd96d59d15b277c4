"""What the agent was in the middle of, as of a cycle. It is a view of memory, and never evidence."""

from slowwave.knowledge.archive import archived
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.kinds.promises import WorkingState
from slowwave.model.report import one_line, section
from slowwave.model.times import day_in
from slowwave.promises.commitments import Commitment
from slowwave.promises.watches import Watch
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

KIND = "working_state"
_MOST = 8  # lines of each part
_LOOK_BACK = 200  # events


def working_state(snapshot: Snapshot) -> Item | None:
    """The latest. Its body holds `basis`, and `parts`: each title with its lines as {id, text, context}."""
    latest = snapshot.find(kind=KIND, key=None, derived=True, order="-seq", limit=1)
    return latest[0] if latest else None


def rebuilt_state(snapshot: Snapshot, promises: list[Commitment], armed: list[Watch]) -> Item | None:
    """A new version, or None if the latest still says the same."""
    # Old promises from an import would crowd out those that are live.
    live = sorted(promises, key=lambda promise: promise.imported)[:_MOST]
    parts = {
        "Last worked on": [
            _line(i.id, f"{day_in(i.occurred_at, snapshot.policy.zone)} {one_line(i.text, 160)} [#{i.id}]", i.context)
            for i in _threads(snapshot)
        ],
        "Open promises": [_line(promise.id, str(promise), promise.context) for promise in live],
        "Watching": [_line(watch.watch_id, str(watch), watch.context) for watch in armed[:_MOST]],
    }
    before = working_state(snapshot)
    if before and WorkingState.of(before).parts == parts:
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


def _line(id: str, text: str, context: list[str]) -> dict[str, object]:
    return {"id": id, "text": text, "context": context}


def _threads(snapshot: Snapshot) -> list[Item]:
    """From each of the latest conversations, the last thing of substance that a person said; else the last said."""
    recent = snapshot.find(
        occurred_at=Range(through=snapshot.clock),
        kind=SPOKEN,
        origin=SPEAKERS,
        derived=False,
        order="-occurred_at -seq",
        limit=_LOOK_BACK,
    )
    liveness, hidden = item_states(snapshot, recent), archived(snapshot, (item.id for item in recent))
    threads: dict[str | None, list[Item]] = {}
    for item in recent:
        if liveness[item.id] == "active" and item.id not in hidden:
            threads.setdefault(item.conversation, []).append(item)
    latest = list(threads.values())[:3]
    return [max(items, key=lambda item: (len(item.text.encode()) > 24, item.origin == "person")) for items in latest]
