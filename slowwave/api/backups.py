"""`backup` and `restore`."""

import os
from pathlib import Path

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Report
from slowwave.session import Session
from slowwave.warehouse.space import Space, space_names


class Copied(Report):
    folder: str
    spaces: list[str]
    note: str

    def __str__(self) -> str:
        return self.note


def backup(session: Session, folder: str | os.PathLike[str], *, all_spaces: bool = False) -> Copied:
    """Writes a consistent, verified copy into a new folder. Cycles and writers may run meanwhile."""
    from slowwave.operations.backups import back_up

    session.require_owner("Taking a backup")
    home, target = session.space.home, Path(folder).expanduser().absolute()
    names = [name for name in space_names(home) if all_spaces or name == session.space.name]
    if not names:
        raise NotFoundError(f'Space "{session.space.name}" is empty, so there is nothing to back up.')
    back_up([Space.at(home, name) for name in names], target)
    return Copied(folder=str(target), spaces=names, note=f"Backed up and verified {', '.join(names)} in {target}")


def restore(
    session: Session, folder: str | os.PathLike[str], *, into: str | None = None, replace: bool = False
) -> Copied:
    """Restores every space of a backup under its own name, or this one as `into`.

    If this is a named space and the home already has some of the backup's, only this one is restored. With
    `replace`, a space that exists is first moved aside; nothing is deleted.
    """
    from slowwave.operations import backups

    session.require_owner("Restoring a backup")
    home, source = session.space.home, Path(folder).expanduser().absolute()
    held = space_names(source)
    if not held or source == home:
        raise NotFoundError(f"{source} is not a slowwave backup.")
    if into and len(held) > 1 and session.space.name not in held:
        raise BadInputError(f"The backup holds {', '.join(held)}. Say which to restore with --space.")
    if not into and len(held) > 1 and session.space.name != "default" and set(held) & set(space_names(home)):
        if session.space.name not in held:
            raise NotFoundError(f'The backup holds {", ".join(held)}, and no space "{session.space.name}".')
        held = [session.space.name]
    names = {held[0] if len(held) == 1 else session.space.name: into} if into else {name: name for name in held}
    if not replace and (taken := [name for name in names.values() if Space.at(home, name).exists()]):
        raise BadInputError(f'Space "{taken[0]}" exists. Use --replace, or restore under another name with --into.')
    notes = []
    for old, new in names.items():
        aside = backups.restore(Space.at(source, old), Space.at(home, new))
        notes.append(f'Restored space "{new}".' + (f" What it replaced is in {aside}" if aside else ""))
    backups.copy_home_files(source, home)
    notes.append(
        "The next cycle rebuilds the search index. What was forgotten since the backup is back: forget it again."
    )
    return Copied(folder=str(source), spaces=list(names.values()), note="\n".join(notes))
