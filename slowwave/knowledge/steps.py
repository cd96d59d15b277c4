"""Evidence becomes claims, facts, constraints and insights."""

from collections import Counter
from functools import partial
from itertools import pairwise

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.extraction import extracted, is_spoken, read_constraint
from slowwave.knowledge.facts.leads import turns_before
from slowwave.knowledge.facts.links import links
from slowwave.knowledge.nominations import repeated
from slowwave.knowledge.relearning import LEARNED, revised
from slowwave.knowledge.staleness import rechecks
from slowwave.knowledge.statements.cues import pattern
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_FIGURES = {
    "claim": "claims",
    "fact": "facts",
    "constraint": "constraints",
    "insight": "insights",
    "task": "nominated_rules",
}


@step()
def relearn(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Reads again, a batch at a time, what was consolidated under an earlier way of learning."""
    cursors = snapshot.manifest.cursors
    if cursors.get(LEARNED) == cursors.get(CONSOLIDATED):
        return Changes()
    batch = snapshot.pending(LEARNED, (*SPOKEN, "tool_call"))
    read = [item for item in batch.items if snapshot.processed(CONSOLIDATED, item)]
    spoken = [item for item in read if is_spoken(item)]
    found = revised(snapshot, spoken, _learned(snapshot, read))
    changes = Changes().derive([*found, *links(snapshot, found)]).processed(batch)
    if not batch.more:
        changes.cursors[LEARNED] = cursors.get(CONSOLIDATED, [])
    return changes.count(relearned=len(spoken), retired=sum(item.kind == "retirement" for item in found))


def _learned(snapshot: Snapshot, events: list[Item]) -> list[Item]:
    found = extracted(events, snapshot.policy, _refusals(events), partial(turns_before, snapshot))
    return [*found, *repeated(snapshot, found)]


def _refusals(events: list[Item]) -> set[str]:
    """The messages that directly follow a call which the person refused."""
    return {
        message.id
        for call, message in pairwise(events)
        if call.kind == "tool_call"
        and call.conversation == message.conversation
        and pattern("instructions", "refused").search(call.text[:200].lower())
    }


@step(rederives=True)
def consolidate(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Reads every new event once, by the rules."""
    batch = snapshot.pending(CONSOLIDATED)
    found = _learned(snapshot, batch.items)
    found += links(snapshot, found)
    found += [item for event in batch.items if event.kind == "constraint" for item in read_constraint(event)]
    declared = [event for event in batch.items if event.kind in ("claim", "constraint", "insight")]
    changes = Changes().derive([*found, *rechecks(snapshot, batch.items)]).processed(batch)
    cursors = snapshot.manifest.cursors
    if batch.frontier is not None and cursors.get(LEARNED) == cursors.get(CONSOLIDATED):
        changes.cursors[LEARNED] = batch.frontier
    return changes.count(read=len(batch.items), **_figures([*declared, *found]))


def _figures(items: list[Item]) -> Counter[str]:
    told = [item for item in items if item.kind != "task" or TaskBody.of(item).rule]
    return Counter(_FIGURES[item.kind] for item in told if item.text and item.kind in _FIGURES)


STEPS: tuple[Step, ...] = (relearn, consolidate)
