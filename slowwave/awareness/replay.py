"""Replays the latest experiences to learn the world model, predicting each step before it learns from it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from slowwave.awareness.body import Body
from slowwave.awareness.world import END, Situation, WorldModel
from slowwave.forgetting.erasures import ORDER
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import StoredWorldModel, Surprise
from slowwave.model.kinds.evidence import ToolCall
from slowwave.playbook.errors import cue
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

MODEL = "world_model"
FAMILIAR = 10  # calls of a tool before its result can surprise
_MOST_EXPERIENCES = 1000
_AT_ONCE = 50
_LATELY = 30  # results; earlier ones have faded from the body's averages


@dataclass
class Replayed:
    model: WorldModel = field(default_factory=WorldModel)
    errors: list[tuple[Item, float]] = field(default_factory=list)  # of familiar tools' calls
    results: deque[tuple[bool, float | None]] = field(default_factory=lambda: deque(maxlen=_LATELY))

    def lately(self) -> dict[str, float]:
        """The readings that the latest results would have left in the body."""
        body = Body()
        for succeeded, error in self.results:
            body = body.after(succeeded, error)
        return {"success_rate": round(body.success_rate, 4), "prediction_error": round(body.prediction_error, 4)}


def replay(runs: Iterable[Sequence[Item]]) -> Replayed:
    """Each run is one experience's tool calls, in order."""
    found = Replayed()
    for calls in runs:
        situation = Situation()
        for call in calls:
            tool, failed, error = ToolCall.of(call).tool, bool(ToolCall.of(call).failed), None
            if found.model.record(tool)[1] >= FAMILIAR:
                error = abs(failed - found.model.failure_chance(situation, tool))
                found.errors.append((call, error))
            found.results.append((not failed, error))
            found.model.learn(situation, tool, failed)
            situation.advance(tool, failed)
        found.model.learn(situation, END)
    return found


def recent_runs(snapshot: Snapshot, also: Collection[str] = ()) -> dict[str, list[Item]]:
    """The calls of the experiences named and of the latest others, up to the policy's window. Oldest first."""
    runs, room = _calls_of(snapshot, also), snapshot.policy.awareness.window_calls
    newest = snapshot.find(kind="experience", derived=False, order="-seq", limit=_MOST_EXPERIENCES)
    others = [experience.id for experience in newest if experience.id not in runs]
    for start in range(0, len(others), _AT_ONCE):
        if sum(map(len, runs.values())) >= room:
            break
        runs |= _calls_of(snapshot, others[start : start + _AT_ONCE])
    return dict(sorted(runs.items(), key=lambda run: (run[1][0].occurred_at, run[1][0].seq)))


def _calls_of(snapshot: Snapshot, experiences: Collection[str]) -> dict[str, list[Item]]:
    runs: defaultdict[str, list[Item]] = defaultdict(list)
    for call in snapshot.targeting(experiences, "tool_call"):
        # A call that the person refused, or that the host cancelled, says nothing of its tool.
        stopped = ToolCall.of(call).failed and cue("errors", "stopped").search(call.text[:300])
        if ToolCall.of(call).answered and not stopped:
            runs[call.target or ""].append(call)
    return {id: sorted(calls, key=lambda call: ToolCall.of(call).step) for id, calls in runs.items()}


def latest(snapshot: Snapshot, kind: str) -> Item | None:
    """The present version of something that cycles replace as a whole."""
    found = snapshot.find(kind=kind, key="latest", derived=True, order="-seq", limit=1)
    return found[0] if found else None


def current_model(snapshot: Snapshot) -> WorldModel:
    """As the last cycle left it; empty before the first."""
    stored = latest(snapshot, MODEL)
    return WorldModel.load(stored.body) if stored else WorldModel()


def waking_body(snapshot: Snapshot) -> Body:
    """A new process starts from how the work had been going at the last cycle."""
    stored = latest(snapshot, MODEL)
    return Body(**StoredWorldModel.of(stored).lately) if stored else Body()


def learn_world(snapshot: Snapshot) -> Changes:
    """A new model if there are new calls, or something was forgotten; and the surprises among the new calls."""
    batch = snapshot.pending("world_model", ["tool_call", ORDER])
    changes, new = Changes().processed(batch), {item.id for item in batch.items if item.kind == "tool_call"}
    if not batch.items:
        return changes
    runs = recent_runs(snapshot, {call.target for call in batch.items if call.target and call.id in new})
    if not runs:
        return changes
    replayed, least = replay(runs.values()), snapshot.policy.awareness.surprise_above
    surprises = [_surprise(call, error) for call, error in replayed.errors if error >= least and call.id in new]
    changes.derive(surprises).count(calls_replayed=len(new), surprises=len(surprises))
    body = StoredWorldModel(**replayed.model.dump(), lately=replayed.lately()).as_dict()
    previous = latest(snapshot, MODEL)
    if batch.more or (previous and previous.body == body):
        return changes
    model = Item(
        id=make_id("model", previous and previous.id, snapshot.last_seq, body),
        kind=MODEL,
        key="latest",
        occurred_at=snapshot.clock,
        replaces=previous.id if previous else None,
        body=body,
    )
    # The model holds tools' names, so it also cites a call of each, and each experience that can be cited.
    model.needs_any = sorted(
        {*snapshot.fetch(runs), *{ToolCall.of(c).tool: c.id for run in runs.values() for c in run}.values()}
    )
    return changes.derive([model])


def _surprise(call: Item, error: float) -> Item:
    return Item(
        id=make_id("surprise", call.id),
        kind="surprise",
        occurred_at=call.occurred_at,
        target=call.id,
        needs_all=[call.id],
        body=Surprise(error=round(error, 3)).as_dict(),
    )
