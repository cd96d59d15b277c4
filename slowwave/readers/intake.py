"""Takes files, folders and events into the inbox, and accounts for each."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError
from slowwave.model.events import RawEvent
from slowwave.model.item import Item
from slowwave.model.report import Report, counted, section
from slowwave.model.times import now
from slowwave.readers import native
from slowwave.readers.reading import Reading, Rejected
from slowwave.session import Session
from slowwave.warehouse import inbox

Input = str | os.PathLike[str] | RawEvent
_CHUNK = 2000  # short transactions, so that hooks never wait long


class IngestReport(Report):
    added: int = 0
    duplicate: int = 0
    rejected: list[Rejected] = []

    @property
    def exit_code(self) -> int:
        return 3 if self.rejected else 0

    def __str__(self) -> str:
        head = (
            f"Added {counted(self.added, 'event')}; {self.duplicate:,} already known; {len(self.rejected):,} rejected."
        )
        return "\n".join([head, *section("Rejected", list(map(str, self.rejected)), most=20)])


def take_in(session: Session, inputs: Iterable[Input]) -> IngestReport:
    caller, report = session.caller, IngestReport()
    if not caller.can("record_outcome"):
        caller.require("observe")
    found = _read_all(session, inputs)
    while chunk := list(islice(found, _CHUNK)):
        report.rejected += [each for each in chunk if isinstance(each, Rejected)]
        _admit(session, caller, [each for each in chunk if isinstance(each, Item)], report)
        session.progress(f"Taking in: {report.added:,} added")
    return report


def _read_all(session: Session, inputs: Iterable[Input]) -> Iterator[Item | Rejected]:
    zone, arrival = session.policy.zone, now()
    for number, given in enumerate(inputs, 1):
        if not isinstance(given, str | os.PathLike):
            try:
                yield native.to_item(given, Reading("<memory>", zone, arrival), number)
            except BadInputError as error:
                yield Rejected(source="<memory>", line=number, reason=str(error))
        elif given == "-":
            yield from native.read_lines(sys.stdin.buffer, Reading("<stdin>", zone, arrival))
        elif not (path := Path(given).expanduser().absolute()).exists():
            raise BadInputError(f"{given} does not exist.")
        else:
            files = sorted(p for p in path.rglob("*") if p.suffix in (".md", ".jsonl")) if path.is_dir() else [path]
            for file in files:
                yield from _read_file(file, Reading(str(file), zone, arrival))


def _read_file(path: Path, reading: Reading) -> Iterator[Item | Rejected]:
    try:
        if path.suffix == ".md":
            from slowwave.readers.journal import read_journal

            yield from read_journal(path, reading)
        elif b'"messages"' in path.open("rb").readline():
            import json

            from slowwave.readers.formats import messages
            from slowwave.readers.reading import Row

            with path.open("rb") as lines:
                messages.read((Row(n, 0, json.loads(line)) for n, line in enumerate(lines, 1)), reading)
            yield from (item for item, _ in reading.kept)
            yield from reading.rejected
        else:
            with path.open("rb") as lines:
                yield from native.read_lines(lines, reading)
    except (OSError, UnicodeDecodeError) as error:
        yield Rejected(source=reading.source, line=None, reason=f"cannot be read: {error}")


def _admit(session: Session, caller: Caller, items: list[Item], report: IngestReport) -> None:
    def reject(refused: Iterable[Item], reason: str) -> None:
        report.rejected += [
            Rejected(source=i.source or "", line=i.position, reason=reason.format(i.id)) for i in refused
        ]

    if not caller.can("observe"):
        reject((item for item in items if item.kind != "outcome"), "this token may record outcomes only")
        items = [item for item in items if item.kind == "outcome"]
    if items:
        appended = inbox.append(session.space, items, caller)
        report.added += len(appended.added)
        report.duplicate += len(appended.duplicate) + len(appended.forgotten)
        reject(appended.conflicting, 'the id "{}" already names different content')
