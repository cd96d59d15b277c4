"""`connect` and `disconnect`."""

import shutil

from slowwave.hooks.hosts import HOSTS, Edit, edits_for
from slowwave.hooks.teaching import disconnect_teacher
from slowwave.model.errors import BadInputError
from slowwave.model.report import Report
from slowwave.session import Session
from slowwave.warehouse.files import replacing


class Connection(Report):
    host: str
    written: bool
    files: dict[str, str]  # what slowwave adds to each
    note: str

    def __str__(self) -> str:
        shown = [] if self.written else [f"# {path}\n{text}" for path, text in self.files.items()]
        return "\n".join([*shown, self.note])


def connect(session: Session, host: str, write: bool) -> Connection:
    session.require_owner("Connecting an agent")
    edits = edits_for(host, session.space)
    files = {str(edit.path): text for edit in edits if (text := edit.add(""))}
    if not write:
        note = f"Nothing was written. To merge this into those files: slowwave connect {host} --write"
        return Connection(host=host, written=False, files=files, note=note)
    _apply(edits, connect=True)
    note = f'Connected {host} to space "{session.space.name}"; restart it. Edited: {", ".join(files)}'
    if host == "codex":
        note += "\nCodex runs no hook until you approve it: start codex, type /hooks, and approve slowwave's."
    return Connection(host=host, written=True, files=files, note=note)


def disconnect(session: Session, host: str) -> Connection:
    session.require_owner("Disconnecting an agent")
    changed = _apply(edits_for(host, session.space), connect=False)
    if disconnect_teacher(session, host):
        changed.append(str(session.space.home / "slowwave.toml"))
    note = (
        f"Disconnected {host}; the memory stays. Edited: {', '.join(changed)}"
        if changed
        else f"{host} was not connected."
    )
    return Connection(host=host, written=True, files={}, note=note)


def connected_hosts(session: Session) -> list[str]:
    def is_connected(host: str) -> bool:
        try:
            return any(edit.result(connect=False) != edit.text() for edit in edits_for(host, session.space))
        except BadInputError:
            return False

    return list(filter(is_connected, HOSTS))


def _apply(edits: list[Edit], connect: bool) -> list[str]:
    # Every result is worked out first, so that a file that cannot be edited leaves them all alone.
    changes = [(edit.path, text) for edit in edits if (text := edit.result(connect)) != edit.text()]
    for path, text in changes:
        real = path.resolve()  # dotfiles are often links into a repository
        if not text and not path.is_symlink():
            path.unlink()
            continue
        with replacing(real) as draft:
            draft.touch(mode=0o600)
            draft.write_text(text or ("{}\n" if path.suffix == ".json" else ""), encoding="utf-8")
            if real.exists():
                shutil.copymode(real, draft)
    return [str(path) for path, _ in changes]
