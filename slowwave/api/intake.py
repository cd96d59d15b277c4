"""`ingest`, `remember` and `sources`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER
from slowwave.model.report import Dated, Done, Report, table
from slowwave.model.times import When, now
from slowwave.readers import limits
from slowwave.readers.intake import IngestReport, Input, existing, require_writer, take_in
from slowwave.readers.options import ReadOptions
from slowwave.readers.sources import Source, forget_source, list_sources
from slowwave.session import Session


class Sources(Dated, Report):
    sources: list[Source]

    def __str__(self) -> str:
        if not self.sources:
            return "No sources. Add one with: slowwave sources add PATH"
        rows = [
            (
                source.path,
                self.minute(source.read_at) if source.exists and source.read_at else "gone",
                source.principal,
                " ".join(_as_typed(name, value) for name, value in source.options.items()),
            )
            for source in self.sources
        ]
        return table(["path", "last read", "read as", "options"], rows)


def _as_typed(name: str, value: object) -> str:
    if name == "day_first":
        return "--day-first" if value else "--month-first"
    return " ".join(f"--{name.replace('_', '-')} {each}" for each in (value if isinstance(value, list) else [value]))


def ingest(session: Session, *inputs: Input, **options: Unpack[ReadOptions]) -> IngestReport:
    """Takes in files, folders, standard input ("-"), native events, and lists of OpenAI or Anthropic messages.

    The options are `format`, `encoding`, `day_first`, `space_by`, `speaker`, `context`, `conversation` and `reread`.
    """
    return take_in(session, inputs, **options)


def remember(
    session: Session, text: str, *, actor: str | None = None, context: Sequence[str] = (), at: When = None
) -> Done:
    """Stores one message. From a token, it is the agent's word and not the owner's."""
    from slowwave.readers.native import set_apart, to_item
    from slowwave.readers.reading import too_long
    from slowwave.readers.storage import LookingUp

    name = session.require("observe").name
    if len(text) > limits.EVENT_CHARACTERS:
        raise BadInputError(f"That cannot be remembered: {too_long(len(text))}.")
    event = {"type": "message", "text": text, "actor": actor or name, "context": context, "at": session.time(at)}
    event["role"] = "user" if name == OWNER or actor else "assistant"
    reading = LookingUp("<remember>", session.policy.zone, now(), space=session.space)
    if not set_apart(item := to_item(event, reading), reading):
        raise BadInputError("That is slowwave's own text, so it is remembered already. Leave out the [#id] citations.")
    session.record("observe", item)
    return Done(id=item.id, note=f"Remembered as {item.id}.")


def sources(session: Session) -> Sources:
    """The files and folders that each cycle looks at."""
    session.require("read")
    return Sources(sources=list_sources(session.space))


def add_source(session: Session, *paths: str | os.PathLike[str], **options: Unpack[ReadOptions]) -> IngestReport:
    """Takes in the files and folders now, and what is new in them at each cycle. The options are those of `ingest`."""
    for path in paths:
        if path == "-" or not (existing(path).is_dir() or existing(path).is_file()):
            raise BadInputError(f"{path} can be read only once, so it cannot be a source. Use ingest.")
    return take_in(session, paths, remember=True, renew=True, **options)


def remove_source(session: Session, path: str | os.PathLike[str]) -> Done:
    """Stops looking at a file or folder. What was taken from it stays."""
    full = Path(path).expanduser().resolve()
    forget_source(session.space, full, session.caller if session.caller.can("maintain") else require_writer(session))
    return Done(id=str(full), note=f"{full} is no longer a source. What was taken from it stays.")
