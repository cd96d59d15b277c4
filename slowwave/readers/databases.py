"""An agent's SQLite database, which is only ever opened for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from slowwave.readers.reading import UnreadableError


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection makes a log beside the database. With no log there, nobody is writing.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            yield db
    except sqlite3.Error as error:
        raise UnreadableError(f"the database cannot be read: {error}") from None


def columns_of(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}
