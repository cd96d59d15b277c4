"""Works out each stored verdict again, from the events that had arrived when it was reached."""

from collections.abc import Iterator
from typing import Literal

from slowwave.model.item import Item
from slowwave.model.kinds.skills import Revision, StoredTrial
from slowwave.model.report import Record
from slowwave.model.trials import Trial, Verdict
from slowwave.skills import records
from slowwave.skills.judge import evaluate, freeze, opening, withdrawal
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot

State = Literal["reproduced", "differs", "unavailable"]


class Replayed(Record):
    id: str
    skill: str | None
    trial: str | None
    result: str
    state: State


def replay_all(snapshot: Snapshot) -> Iterator[Replayed]:
    revisions = {Revision.of(revision).digest: revision for revision in records.revisions(snapshot)}
    for item in snapshot.find(kind="verdict", derived=True):
        verdict = Verdict.model_validate(item.body)
        revision = revisions.get(verdict.revision)
        state = _replay(snapshot, item, verdict, revision) if revision else "unavailable"
        name = revision.key if revision else None
        yield Replayed(id=item.id, skill=name, trial=verdict.trial, result=verdict.result, state=state)


def _replay(snapshot: Snapshot, item: Item, verdict: Verdict, revision: Item) -> State:
    opened = snapshot.get(verdict.trial) if verdict.trial and verdict.result != "withdraw" else None
    ids = {*verdict.inputs, *(StoredTrial.of(opened).inputs if opened else ())}
    inputs = snapshot.fetch(ids, any_time=True)
    if len(inputs) < len(ids) or any(each.kind == ERASED for each in inputs.values()):
        return "unavailable"
    with Snapshot(snapshot.space, item.occurred_at) as then:
        then.last_seq = verdict.last_event
        if opened is None:
            again = withdrawal(then, inputs[verdict.inputs[0]], verdict.trial)
        elif verdict.result == "opened":
            trial = Trial.model_validate(opened.body)
            frozen = freeze(then, revision, trial.number, trial.rule)
            if frozen is None or frozen.model_copy(update={"request": trial.request}) != trial:
                return "differs"
            again = opening(frozen)
        else:
            again = evaluate(then, revision, opened, adopted=verdict.result in ("keep", "demote"))
    return "reproduced" if again.model_dump(mode="json") == item.body else "differs"
