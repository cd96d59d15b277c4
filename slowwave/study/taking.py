"""Takes the notes on one part of a conversation: each is checked, and stands or falls alone."""

from collections.abc import Callable, Sequence

from slowwave.model.item import Item
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.playbook.turns import Turn
from slowwave.study.checks import fault_of
from slowwave.study.effects import effects
from slowwave.study.known import Known
from slowwave.study.notes import Note
from slowwave.study.proposals import Proposal, bears_on, proposals
from slowwave.warehouse.changes import Changes

Screen = Callable[[list[Proposal]], None]


def take_notes(notes: Sequence[Note], turns: Sequence[Turn], known: Known, screen: Screen, changes: Changes) -> None:
    """`screen` sees those that agree with their sources, and may object to any. The gate quarantines the faulty."""
    proposed = [each for note in notes for each in proposals(known.snapshot, note, turns, known)]
    screen([each for each in proposed if _passes(each, known)])
    own: dict[str, Item] = {}  # what these notes became, by the labels that their writer gave them
    for proposal in sorted(proposed, key=lambda each: each.op != "reword"):
        note, passed = proposal.as_item(), _passes(proposal, known)
        changes.derive([note, *(_apply(proposal, known, own) if passed else [])], unit=note.id)
        changes.figures["teacher_proposed" if passed else "teacher_set_aside"] += 1
    changes.count(teacher_read=len(turns))


def _passes(proposal: Proposal, known: Known) -> bool:
    note, zone = TeacherNote.of(proposal.as_item()), known.snapshot.policy.zone
    return not (proposal.objection or fault_of(proposal.text, note, proposal.sources, zone))


def _apply(proposal: Proposal, known: Known, own: dict[str, Item]) -> list[Item]:
    if proposal.op not in ("add", "reword", "reject"):
        target = own.get(proposal.aim) or known.labelled(proposal.aim)
        proposal.target = target if target and bears_on(proposal.sort, target) else None
    made = effects(known.snapshot, proposal, known)
    known.add(made)
    if new := next((item for item in made if item.text), None):
        if proposal.label:
            own[proposal.label] = new
        if proposal.target and proposal.op in ("reword", "confirm"):
            known.reworded(proposal.target, new)
    return made
