"""Adapters: text, images and recordings, as they wait for attention."""

import os
import re
import uuid
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from slowwave.awareness.reading import Reading
from slowwave.model.errors import BadInputError
from slowwave.model.times import now
from slowwave.teachers import Media, questions

Source = bytes | str | os.PathLike[str]
_MOST_BYTES = 25_000_000
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "audio/wav": rb"RIFF....WAVE",
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "audio/ogg": rb"OggS",
    "audio/flac": rb"fLaC",
    "audio/mp4": rb"....ftyp(?:M4A|mp4|isom)",
    "audio/webm": rb"\x1a\x45\xdf\xa3",
}


@dataclass(slots=True)
class Percept:
    text: str  # what was said, or what is asked about the media
    actor: str | None = None
    media: Media | None = None
    id: str = field(default_factory=lambda: f"heard-{uuid.uuid4().hex[:14]}")
    at: datetime = field(default_factory=now)
    reading: Reading | None = None  # of a text, once it waits
    is_question: bool = field(init=False)
    is_urgent: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_question = self.media is None and questions.has_cue("is_question", self.text)
        self.is_urgent = self.media is None and questions.has_cue("urgent", self.text)

    @property
    def novelty(self) -> float:
        return self.reading.novelty if self.reading else 1

    @property
    def is_image(self) -> bool:
        return self.media is not None and self.media.type.startswith("image/")


def read_media(source: Source, wanted: str) -> Media:
    """`wanted` is image or audio. The format is told from the content."""
    name = "The data" if isinstance(source, bytes) else os.fspath(source)
    if not isinstance(source, bytes):
        try:
            with Path(source).expanduser().open("rb") as file:
                source = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise BadInputError(f"{name} cannot be read: {error.strerror}.") from None
    if len(source) > _MOST_BYTES:
        raise BadInputError(f"{name} is over {_MOST_BYTES // 10**6} MB.")
    formats = {type: start for type, start in _SIGNATURES.items() if type.startswith(wanted)}
    for type, start in formats.items():
        if re.match(start, source, re.DOTALL):
            return Media(source, type)
    raise BadInputError(f"{name} is in none of these formats: {', '.join(formats)}.")
