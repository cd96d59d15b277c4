"""One round over files and folders: skips what has not changed, reads the rest, and notes how far it got."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint
from slowwave.model.times import now
from slowwave.readers import folders, limits
from slowwave.readers.admission import Admission
from slowwave.readers.detection import plugins, read_file, read_records
from slowwave.readers.documents import unwrapped
from slowwave.readers.files import File, members, naming_damage
from slowwave.readers.ledger import FileState, Ledger, edges_of, stamp_of
from slowwave.readers.options import ReadOptions
from slowwave.readers.reading import Mark, Reading, Row, UnknownFormatError, UnreadableError, storable
from slowwave.readers.report import IngestReport
from slowwave.readers.storage import holds
from slowwave.readers.tied import TiedReading
from slowwave.session import Progress, with_home_policy
from slowwave.text.decoding import UTF8, BinaryFileError, familiar_name
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_BINARY = "binary files"
_EDITION = 1  # raise it when readers get more from the same bytes, and every source is read again
_READERS = 2  # raise it when a format is added, and the files that yielded nothing are read again


class Visit:
    """`routine` is for a cycle's look at its sources, which does not repeat old rejections."""

    def __init__(
        self,
        space: Space,
        caller_in: Callable[[Space], Caller],
        options: ReadOptions,
        progress: Progress,
        *,
        routine: bool = False,
    ):
        self._space, self._caller_in, self._options = space, caller_in, options
        self._progress, self._routine = progress, routine
        self._zone, self._arrival, self._report = (
            with_home_policy(space, Snapshot(space).policy).zone,
            now(),
            IngestReport(),
        )
        self._admission = Admission(space, caller_in, self._report)
        self._holds = lru_cache(10_000)(partial(holds, space))
        # Readings whose items may still be on their way, each with what to do once they are stored.
        self._done: list[tuple[Reading, Callable[[], None] | None]] = []
        self._yielded = False

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self._space)

    @cached_property
    def _manner(self) -> str:
        caller = self._caller_in(self._space)
        options = {name: value for name, value in self._options.items() if name != "reread"}
        return fingerprint(options, str(self._zone), caller.name, caller.grant_id, sorted(plugins()), _EDITION)[:16]

    def close(self) -> None:
        if "_ledger" in self.__dict__:
            self._ledger.close()

    def finish(self) -> IngestReport:
        self._settle()
        return self._report

    def records(self, records: Iterable[Any]) -> None:
        reading = self._reading("<memory>")
        rows = (each for place, value in enumerate(records, 1) for each in unwrapped(Row(place, 0, _plain(value))))
        read_records(rows, reading)
        self._end(reading)

    def stream(self, path: Path | None) -> None:
        """Standard input or a pipe. Telling its format takes several looks, so it is first copied."""
        name, self._yielded = storable(path or "<stdin>"), False
        with tempfile.TemporaryDirectory(prefix="slowwave-") as folder:
            copy = Path(folder, "input")
            with path.open("rb") if path else nullcontext(sys.stdin.buffer) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            file = replace(File.at(copy, self._options.get("encoding")), source=name, name=name, fleeting=True)
            reading = self._reading(name, file)
            self._read(file, reading, named=True)
        self._end(reading, whole_source=True)

    def path(self, root: Path, apart: Collection[Path] = ()) -> None:
        outer, self._yielded = self._reading(storable(root)), False

        def fail(path: Path, error: OSError) -> None:
            reading = self._reading(storable(path))
            reading.reject(None, f"it cannot be read: {error.strerror}")
            self._end(reading)

        if folders.is_dream(root) and not self._options.get("format"):
            outer.skip(folders.DREAMS)
        else:
            for path in folders.files_in(root, self._space.home, apart, outer.skip, fail):
                try:
                    opened = self._open(path, stamp_of(path), outer, named=path == root)
                except OSError as error:
                    fail(path, error)
                    continue
                if opened:
                    self._read_changed(path, *opened, named=path == root)
        self._end(outer, whole_source=True)

    def _open(
        self, path: Path, stamp: list[int], outer: Reading, *, named: bool
    ) -> tuple[File, Reading, FileState, FileState] | None:
        """The file with its reading, its state before and its state now. None if it has not changed."""
        before = (not self._options.get("reread") and self._ledger.file(path, self._manner)) or FileState()
        if not self._routine and (before.rejections or (before.passed_over and named)):
            before = FileState()
        if not before.spoken and before.readers < _READERS:
            before = FileState()
        self._yielded |= before.spoken
        if before.stamp == stamp:
            outer.skipped.update([before.passed_over] if before.passed_over else [])
            self._report.unchanged += not before.passed_over
            outer.known += before.items
            self._name_if_barren(storable(path), before.spoken, before.passed_over, named)
            return None
        file = replace(File.at(path, self._options.get("encoding")), source=storable(path))
        reading = self._reading(file.source, file)
        if file.is_database and before.resume:
            reading.start = Mark(*before.resume)
        elif start := before.start_in(path, stamp):
            reading.start, reading.seen, reading.format = start, before.last, before.format
            reading.boilerplate, file.encoding = set(before.boilerplate), file.encoding or before.encoding
        return file, reading, before, FileState(stamp, edges_of(path, stamp[0]), spoken=before.spoken, readers=_READERS)

    def _read_changed(
        self, path: Path, file: File, reading: Reading, before: FileState, state: FileState, *, named: bool
    ) -> None:
        def note() -> None:
            earlier = before if reading.seen else FileState()
            reading.known += earlier.items
            state.items += reading.items + reading.known
            state.rejections += reading.rejections + earlier.rejections
            state.format, state.resume, state.last = reading.format, reading.resume, reading.last
            state.boilerplate = sorted(reading.boilerplate)
            # Text that is all ASCII so far may yet turn out to be anything.
            state.encoding = None if file.encoding == UTF8 and file.size < limits.MB else file.encoding
            if readable:
                self._ledger.save_file(path, self._manner, state)

        readable = self._read(file, reading, named=named, state=state)
        self._name_if_barren(file.source, state.spoken, state.passed_over, named)
        self._end(reading, note)

    def _name_if_barren(self, source: str, spoken: bool, passed_over: str | None, named: bool) -> None:
        """A path that the user named gets a warning of its own."""
        if not (spoken or named or self._routine or passed_over == _BINARY):
            self._report.barren.append(source)

    def _read(
        self, file: File, reading: Reading, *, named: bool, state: FileState | None = None, depth: int = 0
    ) -> bool:
        """False if the fault may pass, so that the file is worth another try though it has not changed."""
        state = state or FileState()
        self._progress(f"Taking in {file.name}: {self._report.added:,} added")
        try:
            with naming_damage():
                if file.magic.startswith(b"PK\x03\x04"):
                    self._read_archive(file, reading, named, state, depth)
                else:
                    read_file(file, reading, self._space, self._ledger, named=named)
                    if file.encoding and file.encoding != UTF8 and not self._options.get("encoding"):
                        name = familiar_name(file.encoding)
                        reading.warn(f"{file.source}: read as {name}, not UTF-8. To override that, use --encoding.")
        except BadInputError as error:
            reading.resume = None
            if named or not isinstance(error, UnknownFormatError | BinaryFileError):
                reading.reject(None, str(error))
                return not isinstance(error, UnreadableError)
            reason = _BINARY if isinstance(error, BinaryFileError) else "files of no known format"
            reading.format, reading.rejected, reading.rejections, reading.skipped = None, [], 0, Counter([reason])
            state.passed_over = None if depth else reason
        finally:
            state.spoken |= reading.spoken > 0
        return True

    def _read_archive(self, file: File, outer: Reading, named: bool, state: FileState, depth: int) -> None:
        def count(reading: Reading) -> None:
            state.items += reading.items + reading.known
            state.rejections += reading.rejections

        if depth >= limits.ARCHIVE_DEPTH:
            raise BadInputError(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep. Unpack it first.")
        with members(file) as found:
            for member in folders.wanted_members(file.source, found, outer.skip, named=named):
                reading = self._reading(member.source, member)
                self._read(member, reading, named=False, state=state, depth=depth + 1)
                if not member.name.endswith(".zip"):
                    self._name_if_barren(member.source, reading.spoken > 0, next(iter(reading.skipped), None), False)
                self._end(reading, partial(count, reading))

    def _reading(self, source: str, file: File | None = None) -> TiedReading:
        basics = (source, self._zone, self._arrival, self._options, file.written if file else None)
        return TiedReading(*basics, take=self._take, holds=self._holds, ledger=lambda: self._ledger, file=file)

    def _take(self, reading: Reading) -> None:
        self._admission.add(reading)
        self._admission.flush()
        self._progress(f"Taking in {Path(reading.source).name}: {self._report.added:,} added")

    def _end(self, reading: Reading, then: Callable[[], None] | None = None, *, whole_source: bool = False) -> None:
        self._admission.add(reading)
        self._yielded |= reading.spoken > 0
        if whole_source and not self._yielded and not self._routine:
            reading.warn(f"{reading.source} yielded nothing to remember.")
        self._done.append((reading, then))
        if self._admission.full or len(self._done) >= 500:
            self._settle()

    def _settle(self) -> None:
        self._admission.flush()
        report, done, self._done = self._report, self._done, []
        for reading, then in done:
            if then:
                then()
            report.duplicate += reading.known
            report.rejections += reading.rejections
            report.rejected += sorted(reading.rejected, key=lambda each: each.line or 0)
            report.warnings += [warning for warning in reading.warnings if warning not in report.warnings[:100]]
            for reason, number in reading.skipped.items():
                report.skipped[reason] = report.skipped.get(reason, 0) + number
            if reading.format and reading.written:
                report.formats[reading.format] = report.formats.get(reading.format, 0) + 1
        del (
            report.rejected[limits.LISTED_REJECTIONS :],
            report.warnings[100:],
            report.barren[limits.LISTED_REJECTIONS :],
        )
        if "_ledger" in self.__dict__:
            self._ledger.commit()


def _plain(value: Any, depth: int = 4) -> Any:
    """The SDKs give messages and their blocks as objects. Native events have nothing of the kind inside."""
    if isinstance(value, dict) and "content" not in value and "messages" not in value and "tool_calls" not in value:
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping) and depth:
        return {name: _plain(inner, depth - 1) for name, inner in value.items()}
    return [_plain(inner, depth - 1) for inner in value] if isinstance(value, list | tuple) and depth else value
