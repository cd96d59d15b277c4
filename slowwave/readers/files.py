"""A file to read, whether on disk, compressed, or inside an archive. Nothing here writes."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from slowwave.model.errors import BadInputError
from slowwave.readers import limits
from slowwave.readers.reading import UnreadableError
from slowwave.text.decoding import UTF8, Transcoded, detect_encoding

CHAT_EXPORT = re.compile(r"conversations(?:-\d+)?\.json")
_ZSTD, _GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"
_DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, NotImplementedError)


@dataclass
class File:
    source: str  # as evidence and reports name it
    name: str
    size: int
    written: datetime | None
    opener: Callable[[], IO[bytes]]
    path: Path | None = None  # None inside an archive
    encoding: str | None = None
    fleeting: bool = False  # the next input of this name is another text, and no edit of this one

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> "File":
        stat, written = path.stat(), None
        with suppress(ValueError, OverflowError, OSError):
            written = datetime.fromtimestamp(stat.st_mtime, UTC)
        return cls(str(path), path.name, stat.st_size, written, lambda: path.open("rb"), path, encoding)

    @cached_property
    def suffix(self) -> str:
        return PurePosixPath(re.sub(r"\.(?:zst|gz)$", "", self.name.lower())).suffix

    @cached_property
    def magic(self) -> bytes:
        with self.opener() as stream:
            return stream.read(16)

    @property
    def is_database(self) -> bool:
        return self.magic.startswith(b"SQLite format 3")

    @property
    def compressed(self) -> bool:
        return self.magic.startswith((_ZSTD, _GZIP))

    @cached_property
    def head(self) -> str:
        """The first lines, for telling the format."""
        with self.text() as stream:
            return stream.read(1 << 18).decode(errors="replace").lstrip("\ufeff")

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        with self.opener() as stream:
            yield io.BufferedReader(_Unpacked(stream, self), 1 << 16) if self.compressed else stream

    @contextmanager
    def text(self, offset: int = 0) -> Iterator[IO[bytes]]:
        """The text as UTF-8, from an offset in that form."""
        with self.unpacked() as stream:
            self.encoding = self.encoding or detect_encoding(stream)
        with self.unpacked() as stream:
            start = stream.read(1 << 16)
        old_mac_lines = b"\r" in start and b"\n" not in start
        with self.unpacked() as stream:
            if self.encoding != UTF8 or old_mac_lines:
                stream = io.BufferedReader(Transcoded(stream, self.encoding, old_mac_lines), 1 << 16)
            if stream.seekable():
                stream.seek(offset)
            else:
                while offset and (passed := len(stream.read(min(offset, 1 << 20)))):
                    offset -= passed
            yield stream


class _Unpacked(io.RawIOBase):
    def __init__(self, stream: IO[bytes], file: File):
        import zstandard

        self._errors = (*_DAMAGE, zstandard.ZstdError)
        self._packed, self._size = file.size, 0
        self._by_line, self._line = file.suffix in (".jsonl", ".ndjson"), 0
        self._stream: Any = (
            gzip.GzipFile(fileobj=stream)
            if file.magic.startswith(_GZIP)
            else zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True, closefd=False)
        )

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except self._errors as error:
            raise BadInputError(f"it cannot be unpacked: {error}") from None
        self._size += size
        _check_unpacked(self._size, self._packed)
        self._line = 0 if not self._by_line or b"\n" in bytes(buffer[:size]) else self._line + size
        if self._line > limits.UNPACKED_LINE_BYTES:  # finding its end could take minutes
            raise BadInputError(
                f"a line unpacks to more than {limits.UNPACKED_LINE_BYTES // limits.MB} MB. "
                "To read the other lines, unpack it first."
            )
        return size


def _check_unpacked(size: int, packed: int) -> None:
    if size > limits.UNPACKED_BYTES or size > max(100 * limits.MB, packed * limits.UNPACKED_RATIO):
        raise BadInputError(
            f"it unpacks to {size // limits.MB:,} MB or more. Limits: {limits.UNPACKED_BYTES // limits.MB:,} MB, "
            f"and {limits.UNPACKED_RATIO:,} times its packed size. If you trust it, unpack it first."
        )


@contextmanager
def members(file: File) -> Iterator[list[File]]:
    """The files in a zip. They are read in place, so no name in it can reach the disk."""
    with ExitStack() as stack, naming_damage():
        try:
            archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.opener())))
        except ValueError as error:
            raise zipfile.BadZipFile(error) from None
        entries = sorted((each for each in archive.infolist() if each.filename[-1:] != "/"), key=lambda e: e.filename)
        if len(entries) > limits.ARCHIVE_MEMBERS:
            raise BadInputError(f"it holds {len(entries):,} files, and the limit is {limits.ARCHIVE_MEMBERS:,}")
        if any(entry.flag_bits & 1 for entry in entries):
            raise BadInputError("it is encrypted. Unpack it first.")
        _check_unpacked(sum(entry.file_size for entry in entries), file.size)
        yield [_member(file, archive, entry) for entry in entries]


def _member(file: File, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> File:
    written, name = file.written, PurePosixPath(entry.filename).name
    if entry.date_time[0] > 1980:  # the format's earliest year stands for no time
        with suppress(ValueError):
            written = datetime(*entry.date_time, tzinfo=UTC)
    opener = partial(archive.open, entry)
    return File(f"{file.source}/{entry.filename}", name, entry.file_size, written, opener, encoding=file.encoding)


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BadInputError(f"it cannot be unpacked: {error}") from None
    except UnicodeError as error:
        raise BadInputError(f"it cannot be decoded ({error}). Name its encoding with --encoding.") from None
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror or error}") from None
