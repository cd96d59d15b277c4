"""`ingest` and `remember`."""

import os
from collections.abc import Iterable, Sequence

from slowwave.model.item import OWNER
from slowwave.model.report import Done
from slowwave.model.times import When, now
from slowwave.readers.intake import IngestReport, Input, take_in
from slowwave.readers.native import to_item
from slowwave.readers.reading import Reading
from slowwave.session import Session


def ingest(session: Session, *inputs: Input | Iterable[Input]) -> IngestReport:
    """Takes in files, folders, standard input ("-") and events given as dicts, singly or in lists."""
    return take_in(session, (each for given in inputs for each in _several(given)))


def _several(given: Input | Iterable[Input]) -> Iterable[Input]:
    return [given] if isinstance(given, str | os.PathLike | dict) else given


def remember(
    session: Session, text: str, *, actor: str | None = None, context: Sequence[str] = (), at: When = None
) -> Done:
    """Stores one message. From a token, it is the agent's word and not the owner's."""
    name = session.caller.name
    event = {"type": "message", "text": text, "actor": actor or name, "context": list(context), "at": session.time(at)}
    event["role"] = "user" if name == OWNER or actor else "assistant"
    item = to_item(event, Reading("<remember>", session.policy.zone, now()))
    session.record("observe", item)
    return Done(id=item.id, note=f"Remembered as {item.id}.")
