"""How to read: the options that `ingest`, `sleep` and `sources add` share. Standard library only."""

from collections.abc import Sequence
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    format: str | None  # instead of detecting it
    encoding: str | None  # instead of detecting it
    day_first: bool | None  # how to read 03/04/2026
    space_by: str | None  # the field whose value names each record's space
    speaker: str | None  # who speaks where the file names nobody
    context: Sequence[str] | None  # for evidence that names no project
    conversation: str | None  # for messages that name no conversation
    reread: bool | None  # also the files that have not changed
