"""`export`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from slowwave.model.errors import BadInputError
from slowwave.model.times import When
from slowwave.session import Session

if TYPE_CHECKING:
    from slowwave.export.folders import Exported


def export(session: Session, folder: str | os.PathLike[str] | None = None, *, at: When = None) -> "Exported":
    """Writes MEMORY.md, digests, essentials and skills into a folder; by default, wherever each cycle writes them.

    Edits made between slowwave's markers are first taken in as corrections. Nothing outside them is changed.
    """
    from slowwave.export.folders import cycle_folders, export_to

    with session.read(at) as snapshot:
        folders = cycle_folders(session.space, session.settings) if folder is None else [Path(folder).expanduser()]
        if folders[0].exists() and not folders[0].is_dir():
            raise BadInputError(f"{folders[0]} is a file. Name the folder that MEMORY.md should go into.")
        folders[0].mkdir(parents=True, exist_ok=True)
        return export_to(snapshot, folders, session.caller, thorough=True)
