"""Checks a space's files, digests and references."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from slowwave.model.errors import DamagedError
from slowwave.model.item import SYSTEM, Item
from slowwave.text.credentials import redact_within
from slowwave.warehouse import keyed, ledger_file
from slowwave.warehouse.files import sha256
from slowwave.warehouse.inbox import ERASED, scrub
from slowwave.warehouse.manifest import Manifest, Part, read_manifest
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


def find_damage(space: Space) -> list[str]:
    try:
        manifest = read_manifest(space)
        problems = [f"{part.path} {fault}" for _, part, fault in damaged_parts(space, manifest)]
        problems += [f"{path.name} {fault}" for path in (space.inbox, space.lookup) if (fault := store_fault(path))]
        if fault := ledger_file.fault(space):
            problems.append(fault)
        return problems or list(_broken_references(space))
    except DamagedError as error:
        return [str(error)]


def damaged_parts(space: Space, manifest: Manifest) -> Iterator[tuple[str, Part, str]]:
    for table, parts in manifest.tables.items():
        for part in parts:
            if not (path := space.folder / part.path).exists():
                yield table, part, "is missing"
            elif sha256(path) != part.sha256:
                yield table, part, "does not match its digest"


def store_fault(path: Path) -> str | None:
    if not path.exists():
        return None
    try:
        with closing(keyed.connect(path)) as db:
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else f"is damaged: {verdict}"


def _broken_references(space: Space) -> Iterator[str]:
    with Snapshot(space, with_inbox=False) as snapshot:
        for table in ("events", "derived"):
            [found] = snapshot.sql(f"SELECT count(*) AS rows, count(DISTINCT id) AS ids FROM {table}")
            if found["rows"] != found["ids"]:
                yield f"{table} holds {found['rows'] - found['ids']} repeated ids"
            if found["rows"] != (kept := snapshot.count("true", derived=table == "derived", any_time=True)):
                yield f"{table} has {found['rows']} rows, but its keyed copy has {kept}"
        dangling = """
            SELECT id, input FROM (SELECT id, unnest(needs_all || needs_any) AS input FROM derived)
            WHERE input NOT IN (SELECT id FROM events UNION ALL SELECT id FROM derived) LIMIT 100"""
        for row in snapshot.sql(dangling):
            if not snapshot.fetch([row["input"]], any_time=True):
                yield f"{row['id']} cites {row['input']}, which does not exist"
        yield from _altered_events(snapshot)


def _altered_events(snapshot: Snapshot) -> Iterator[str]:
    for event in _events(snapshot):
        if event.digest != event.content_hash():
            yield f"event {event.id} in inbox.sqlite does not match its digest"


def events_with_secrets(snapshot: Snapshot) -> Iterator[Item]:
    """Those that would be stored otherwise today."""
    for event in (each for each in _events(snapshot) if each.origin != SYSTEM):
        scrub(clean := replace(event))
        arguments = event.body.get("arguments")
        if (clean.text, clean.body) != (event.text, event.body) or redact_within(arguments) != arguments:
            yield event


def _events(snapshot: Snapshot) -> Iterator[Item]:
    after = 0
    while events := snapshot.select("seq > ?", after, derived=False, any_time=True, limit=20_000):
        yield from (event for event in events if event.kind != ERASED)
        after = events[-1].seq
