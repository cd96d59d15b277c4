"""Files and folders that every cycle looks at again."""

import json
import os
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import cast

from slowwave.model.access import Caller
from slowwave.model.errors import DamagedError, NotAllowedError, NotFoundError
from slowwave.model.report import Record
from slowwave.model.times import now
from slowwave.readers.ledger import Ledger
from slowwave.readers.options import ReadOptions
from slowwave.readers.reading import storable
from slowwave.readers.report import IngestReport
from slowwave.session import Progress
from slowwave.warehouse import ledger_file
from slowwave.warehouse.principals import caller_named
from slowwave.warehouse.space import Space


class Source(Record):
    path: str
    principal: str  # who added it, and in whose name it is read
    options: dict[str, object]
    added_at: datetime
    read_at: datetime | None
    exists: bool


def list_sources(space: Space) -> list[Source]:
    if not ledger_file.exists(space):
        return []
    with closing(Ledger(space)) as ledger:
        rows = ledger.db.execute("SELECT * FROM sources ORDER BY path").fetchall()
    return [
        Source(path=path, principal=who, options=json.loads(how), added_at=added, read_at=read, exists=_exists(path))
        for path, who, how, added, read in rows
    ]


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path's own raises when a folder above is closed to us)


def remember_source(space: Space, path: Path, caller: Caller, options: ReadOptions) -> None:
    """Adding it again replaces its options."""
    _check_may_change(space, storable(path), caller)
    lasting, time = {name: value for name, value in options.items() if name != "reread"}, now().isoformat()
    with closing(Ledger(space)) as ledger:
        ledger.db.execute(
            "INSERT INTO sources VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "principal = excluded.principal, options = excluded.options, read_at = excluded.read_at",
            [storable(path), caller.name, json.dumps(lasting), time, time],
        )
    ledger_file.keep_spare(space)


def options_of(space: Space, path: Path) -> ReadOptions:
    """Those that the path was added with, if it is a source."""
    return next((_options(each) for each in list_sources(space) if each.path == storable(path)), ReadOptions())


def _options(source: Source) -> ReadOptions:
    return cast(ReadOptions, source.options)


def forget_source(space: Space, path: Path, caller: Caller) -> None:
    if not _check_may_change(space, storable(path), caller):
        raise NotFoundError(f"{path} is not a source. See them with: slowwave sources list")
    with closing(Ledger(space)) as ledger:
        ledger.db.execute("DELETE FROM sources WHERE path = ?", [storable(path)])
    ledger_file.keep_spare(space)


def _check_may_change(space: Space, path: str, caller: Caller) -> Source | None:
    source = next((source for source in list_sources(space) if source.path == path), None)
    if source and source.principal != caller.name and not caller.can("maintain"):
        raise NotAllowedError(f'{path} is a source of "{source.principal}". Changing it needs the maintain permission.')
    return source


def take_in_sources(space: Space, progress: Progress) -> IngestReport | None:
    """What is new in each source, written as the principal that added it. None if the space has no sources."""
    if fault := ledger_file.fault(space):
        raise DamagedError(f"{fault}. Run: slowwave verify --repair")
    if not (sources := list_sources(space)):
        return None
    from slowwave.readers.visit import Visit

    report, alike, paths = IngestReport(), defaultdict(list), [Path(source.path) for source in sources]
    for source in sources:
        caller = caller_named(space, source.principal)
        if not source.exists:
            report.warnings.append(f"The source {source.path} is gone. To stop looking: slowwave sources remove PATH")
        elif not (caller.can("observe") or caller.can("record_outcome")):
            report.warnings.append(f'The source {source.path} was not read: "{caller.name}" may no longer write here.')
        else:
            alike[source.principal, json.dumps(source.options, sort_keys=True)].append(source)
    for (principal, _), group in alike.items():
        visit = Visit(space, partial(caller_named, name=principal), _options(group[0]), progress, routine=True)
        with closing(visit):
            for source in group:
                # A source inside another is read once, with its own options and in its own principal's name.
                visit.path(Path(source.path), apart=set(paths))
            report.absorb(visit.finish())
        with closing(Ledger(space)) as ledger:
            stamp = "UPDATE sources SET read_at = ? WHERE path IN (SELECT value FROM json_each(?))"
            ledger.db.execute(stamp, [now().isoformat(), json.dumps([source.path for source in group])])
    ledger_file.keep_spare(space)
    return report
