"""Where a space has exported to, and what it wrote there: paths, ids and hashes, never memory text."""

from pathlib import Path

from pydantic import ValidationError

from slowwave.model.item import fingerprint
from slowwave.model.report import Record
from slowwave.warehouse.files import write_text
from slowwave.warehouse.space import Space

OWN_FOLDER = "."  # so that a copy of a space writes into itself


class Written(Record):
    made: bool = True  # slowwave made the file, so it may remove it
    stamp: str = ""  # what it was made from, and the file's size and time: while these hold, it is not read again
    seen: str = ""  # the hash of the edited block whose edits were last taken in
    lines: list[str] = []  # the hash of each line of the block
    statements: list[str] = []  # and of each statement, in lines that have several
    lessons: list[str] = []  # the ids of the lessons in it


class Ledger(Record):
    space: str = ""  # the folder of the space that wrote; a copy must not write where the original exported
    folders: dict[str, dict[str, Written]] = {}


def hashed(text: str) -> str:
    """Short, so that it tells a line from its neighbours but cannot confirm a guess at forgotten text."""
    return fingerprint(text.split())[:6]


def _path(space: Space) -> Path:
    return space.folder / "exports.json"


def read_ledger(space: Space) -> Ledger:
    here = str(space.folder.resolve())
    try:
        ledger = Ledger.model_validate_json(_path(space).read_bytes())
    except (FileNotFoundError, ValidationError):
        return Ledger(space=here)
    if ledger.space != here and (Path(ledger.space) / "exports.json").exists():
        return Ledger(space=here, folders={OWN_FOLDER: ledger.folders.get(OWN_FOLDER, {})})
    return Ledger(space=here, folders=ledger.folders)


def write_ledger(space: Space, ledger: Ledger) -> None:
    write_text(_path(space), ledger.model_dump_json())
