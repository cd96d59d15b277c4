"""The durable way in. An event is safe once `append` returns. Standard library only, so that hooks are fast.

Events stay here after a cycle copies them into Parquet. That makes the inbox the index by id, and a second copy from
which either can be repaired.
"""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from slowwave.model.access import Caller
from slowwave.model.errors import DamagedError
from slowwave.model.item import Item, to_json
from slowwave.model.times import now
from slowwave.text.credentials import names_a_secret, redact, redact_within
from slowwave.warehouse import keyed
from slowwave.warehouse.manifest import read_manifest, write_manifest
from slowwave.warehouse.space import Space

# The kind of the contentless marker that takes a forgotten item's place.
ERASED = "erased"
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Appended:
    added: list[Item] = field(default_factory=list)
    duplicate: list[Item] = field(default_factory=list)
    conflicting: list[Item] = field(default_factory=list)  # the id is taken by other content
    forgotten: list[Item] = field(default_factory=list)


def append(
    space: Space, items: Sequence[Item], caller: Caller, guard: Callable[[sqlite3.Connection], None] | None = None
) -> Appended:
    """Redacts, stamps and stores the items in one transaction. The caller's permissions are already checked.

    `guard` runs first, inside the transaction, and may raise: a compare-and-set.
    """
    for item in items:
        scrub(item)
        item.principal, item.grant_id, item.trusted = caller.name, caller.grant_id, caller.can("maintain")
    return _store(space, items, guard)


def replay(space: Space, items: Sequence[Item]) -> Appended:
    """Stores another space's events under their own principals. Their grants stay behind, so they grade nothing."""
    for item in items:
        item.grant_id = None
        if min(item.received_at, item.occurred_at) > (present := now()):  # dated by a clock that was ahead
            item.occurred_at = present
            item.digest = item.digest if item.kind == ERASED else item.content_hash()
    return _store(space, items, None)


def _store(space: Space, items: Sequence[Item], guard: Callable[[sqlite3.Connection], None] | None) -> Appended:
    if not space.storage:
        return _store_here(space, items, guard)
    from slowwave.warehouse.remote import event_log
    from slowwave.warehouse.remote.head import attempts

    for _ in attempts():
        space.refresh(create=True)
        with suppress(event_log.PlaceTakenError):
            return _store_here(space, items, guard, share=event_log.append)
    raise AssertionError("attempts() raises when they run out")


def _store_here(
    space: Space,
    items: Sequence[Item],
    guard: Callable[[sqlite3.Connection], None] | None,
    share: Callable[[Space, Sequence[Item]], None] | None = None,
) -> Appended:
    manifest = read_manifest(space)
    space.create()
    with closing(keyed.connect(space.inbox)) as db, keyed.transaction(db):
        seq, version, received = keyed.last_seq(db), policy_version(db), now()
        if seq < manifest.watermark:
            raise DamagedError(f"{space.inbox} has lost events. Run: slowwave verify --repair")
        if seq == 0 and not space.manifest.exists():
            write_manifest(space, manifest)  # records the format before the first event
        if guard:
            guard(db)
        result = _sort_out(db, items)
        for place, item in enumerate(result.added, seq + 1):
            item.seq, item.received_at, item.policy_version = place, received, version
        keyed.insert(db, result.added)
        if share and result.added:
            share(space, result.added)  # last, so that a failure undoes the rest
    return result


def policy_version(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM items WHERE kind = 'policy'").fetchone()[0])


def scrub(item: Item) -> None:
    """Removes credentials, and what UTF-8 cannot hold, then sets the digest."""
    if item.kind == "claim":
        _hide_claimed_secret(item)
    item.text = _clean(item.text)
    if item.body:
        item.body = _clean(item.body)
    if item.context:
        item.context = _clean(item.context)
    for name in ("id", "actor", "role", "conversation", "key", "target", "source"):
        if (value := getattr(item, name)) and not value.isascii():
            setattr(item, name, _SURROGATES.sub("\ufffd", value))
    item.digest = item.content_hash()


def _hide_claimed_secret(claim: Item) -> None:
    """Its name and its value lie in different fields, so neither shows the secret by itself."""
    subject, predicate, value = (str(claim.body.get(name, "")) for name in ("subject", "predicate", "value"))
    if value and names_a_secret(subject if predicate in ("is", "value") else predicate):
        hidden = redact_within(value, "password")
        claim.text, claim.body = claim.text.replace(value, hidden), claim.body | {"value": hidden}


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value if value.isascii() else _SURROGATES.sub("\ufffd", value))
    if isinstance(value, dict):
        return {_clean(name): _clean(inner) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_clean(inner) for inner in value]
    return value


def _sort_out(db: sqlite3.Connection, items: Sequence[Item]) -> Appended:
    query = "SELECT id, kind, digest FROM items WHERE id IN (SELECT value FROM json_each(?))"
    known = {id: (kind, digest) for id, kind, digest in db.execute(query, [to_json([item.id for item in items])])}
    result = Appended()
    for item in items:
        if item.id not in known:
            known[item.id] = (item.kind, item.digest)
            result.added.append(item)
        elif known[item.id][0] == ERASED:
            result.forgotten.append(item)
        else:
            (result.duplicate if known[item.id][1] == item.digest else result.conflicting).append(item)
    return result
