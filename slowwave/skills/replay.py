"""Works out each stored verdict again, from the events that had arrived when it was reached."""

from collections.abc import Iterable, Iterator
from typing import Literal

from slowwave.model.item import Item
from slowwave.model.kinds.skills import Revision, StoredTrial
from slowwave.model.report import Record
from slowwave.model.trials import Trial, Verdict
from slowwave.skills import records
from slowwave.skills.judge import evaluate, freeze, lapse, opening, withdrawal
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
            found = [withdrawal(then, inputs[verdict.inputs[0]], verdict.trial)]
            return "reproduced" if _among(item, found) else "differs"
        # A trial that opened under the first rule has verdicts from before and after the second came.
        rules = (False, True) if Trial.model_validate(opened.body).rule.name == "stratified-exact-1" else (False,)
        again = (_again(then, verdict, revision, opened, first_rule) for first_rule in rules)
        return "reproduced" if _among(item, again) else "differs"


def _among(stored: Item, verdicts: Iterable[Verdict | None]) -> bool:
    return any(verdict and verdict.model_dump(mode="json") == stored.body for verdict in verdicts)


def _again(then: Snapshot, verdict: Verdict, revision: Item, opened: Item, first_rule: bool) -> Verdict | None:
    if verdict.result == "lapse":
        return lapse(then, opened)
    if verdict.result != "opened":
        return evaluate(then, revision, opened, verdict.result in ("keep", "demote"), first_rule)
    trial = Trial.model_validate(opened.body)
    frozen = freeze(then, revision, trial.number, trial.rule, first_rule)
    return opening(frozen) if frozen and frozen.model_copy(update={"request": trial.request}) == trial else None
