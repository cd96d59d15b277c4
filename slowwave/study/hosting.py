"""The agent that uses the memory reads its conversations itself, a part at a time, in place of a teacher."""

from collections.abc import Sequence
from typing import NamedTuple

from slowwave.model.errors import NotFoundError
from slowwave.model.kinds.teachers import Reading
from slowwave.study.backlog import Unread, lines_of, reading, unread
from slowwave.study.known import Known
from slowwave.study.notes import Note
from slowwave.study.prompts import instructions, prompt
from slowwave.study.proposals import Proposal
from slowwave.study.taking import take_notes
from slowwave.study.transcripts import Part, parts
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_ROOM = 20_000  # characters, so that a part and what is known fit into one tool result
_LIMITED = (
    "You lack the maintain permission, so write no facts and use only the operation add. "
    "Your rules will be nominated for the owner to review."
)


class Assignment(NamedTuple):
    id: str
    conversation: str
    part: Part
    events: list[int]  # those of the part, and those of its conversation that are not worth showing


def next_assignment(snapshot: Snapshot) -> Assignment | None:
    return next(filter(None, (_first_of(snapshot, each) for each in unread(snapshot, ""))), None)


def document(snapshot: Snapshot, assignment: Assignment, maintains: bool) -> str:
    told = [instructions(snapshot.policy), *([] if maintains else [_LIMITED])]
    return "\n\n".join([*told, prompt(assignment.part, Known(snapshot), snapshot.policy)])


def handed_in(snapshot: Snapshot, id: str, notes: Sequence[Note], reader: str, maintains: bool) -> Changes:
    """No second call checks these notes, so only a maintainer's may speak for a person or overturn anything."""
    holding = (each for each in unread(snapshot, "") if id.partition("-")[0] in map(str, each.events))
    assignment = next((_first_of(snapshot, each) for each in holding), None)
    if assignment is None or assignment.id != id:
        raise NotFoundError(f'"{id}" is no part that waits to be read, so nothing was stored. Ask for the next part.')

    def screen(sound: list[Proposal]) -> None:
        for proposal in () if maintains else sound:
            proposal.may_rule = False
            if proposal.op != "add" or proposal.sort in ("fact", "claim"):
                proposal.misuse = "a fact, or a change to what is known, needs the maintain permission"

    changes = Changes()
    take_notes(notes, [turn for turn, _ in assignment.part], Known(snapshot), screen, changes)
    body = Reading(events=assignment.events, read=True, reader=reader)
    return changes.derive([reading(assignment.conversation, body, snapshot.clock)])


def _first_of(snapshot: Snapshot, conversation: Unread) -> Assignment | None:
    lines = lines_of(snapshot, conversation)
    if not (part := next(parts(lines, _ROOM), None)):
        return None
    later = {turn.item.seq for turn, _ in lines[len(part) :]}
    id = f"{part[0][0].item.seq}-{part[-1][0].item.seq}"
    return Assignment(id, conversation.name, part, [event for event in conversation.events if event not in later])
