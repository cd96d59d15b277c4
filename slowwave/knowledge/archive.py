"""The ladder active, archived, tombstoned; and holds, which stop both the ladder and `forget`."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.upkeep import Archive
from slowwave.model.times import EPOCH, parse_time
from slowwave.warehouse.snapshot import Snapshot

Tier = Literal["active", "archived", "tombstoned"]


def archived(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    """Those out of ordinary recall: archived, or further down."""
    return {id for id, mark in latest_marks(snapshot, ids).items() if tier_of(mark) != "active"}


def tombstoned(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    """Those not served even on request. They can be restored until they are purged."""
    return {id for id, mark in latest_marks(snapshot, ids).items() if tier_of(mark) == "tombstoned"}


def latest_marks(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Item]:
    """A cycle's mark names the last stated mark that it saw, so one stated meanwhile outranks it."""
    marks = snapshot.targeting(ids, "archive")
    marks.sort(key=lambda mark: (Archive.of(mark).after, mark.seq) if mark.derived else (mark.seq, 0))
    return {mark.target or "": mark for mark in marks}


def tier_of(mark: Item | None) -> Tier:
    return Archive.of(mark).tier if mark else "active"


def marked_at(mark: Item) -> datetime:
    return mark.occurred_at if mark.derived else parse_time(Archive.of(mark).at)


def stated_mark(id: str, tier: Tier, at: datetime) -> Item:
    """A person's move, which holds whatever the clock."""
    body = Archive(tier=tier, at=at.isoformat()).as_dict()
    return Item(id=make_id("archive", id, tier, at), kind="archive", occurred_at=EPOCH, target=id, body=body)


def policy_mark(id: str, tier: Tier, before: Item | None, clock: datetime) -> Item:
    after = 0 if before is None else Archive.of(before).after if before.derived else before.seq
    body = Archive(tier=tier, after=after).as_dict()
    return Item(
        id=make_id("archive", id, tier, after), kind="archive", occurred_at=clock, key=tier, target=id, body=body
    )


def held(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    latest = {record.target or "": record.kind for record in snapshot.targeting(ids, "hold", "release", any_time=True)}
    return {id for id, kind in latest.items() if kind == "hold"}
