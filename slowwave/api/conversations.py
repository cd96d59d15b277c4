"""`study`: an agent takes notes on finished conversations."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from slowwave.model.errors import BadInputError
from slowwave.model.report import Report, counted
from slowwave.session import Session, apply_step
from slowwave.study.notes import Note, Notes


class Studied(Report):
    stored: int = 0  # notes
    refused: list[str] = []  # the reason for each note that was not stored
    part: str | None = None  # the next to read
    document: str = ""

    def __str__(self) -> str:
        lines = [f"Stored {counted(self.stored, 'note')}."] if self.stored or self.refused else []
        lines += [f"Refused: {reason}" for reason in self.refused]
        if self.part is None:
            return "\n".join([*lines, "No conversation waits to be read."])
        return "\n".join([*lines, f'Read this, then send your notes with part "{self.part}".', "", self.document])


def study(
    session: Session, part: str | None = None, notes: Sequence[Note | Mapping[str, Any]] | None = None
) -> Studied:
    """The next unread part of a conversation, with instructions. Given a `part` and `notes`, it stores those first.

    It needs `read` and `observe`. Without `maintain`, notes may only add, state no fact, and only nominate a rule.
    """
    from slowwave.study.hosting import document, next_assignment

    if (part is None) != (notes is None):
        raise BadInputError("Give both a part and its notes, or neither. An empty list of notes marks it as read.")
    maintains = session.caller.can("maintain")
    reading = "maintain" if maintains else "read"
    session.require(reading)
    studied = Studied() if part is None else _hand_in(session, part, _valid(notes), maintains)
    with session.read(None, reading) as snapshot:
        if assignment := next_assignment(snapshot):
            studied.part, studied.document = assignment.id, document(snapshot, assignment, maintains)
    return studied


def _valid(notes: object) -> list[Note]:
    try:
        return Notes.model_validate({"notes": notes}).notes
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInputError(f"Nothing was stored. {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def _hand_in(session: Session, part: str, notes: list[Note], maintains: bool) -> Studied:
    from slowwave.export.folders import cycle_folders, export_to
    from slowwave.study.hosting import handed_in

    caller = session.require("maintain" if maintains else "observe")
    changes, stored = apply_step(
        session.space,
        session.time(None),
        lambda snapshot: handed_in(snapshot, part, notes, caller.name, maintains),
        caller,
        "study",
        with_inbox=True,
    )
    with session.read(None, "maintain" if maintains else "read") as snapshot:
        export_to(snapshot, cycle_folders(snapshot.space, session.settings))
    return Studied(stored=changes.figures["teacher_proposed"], refused=[each.reason for each in stored.refusals])
