"""Archived memory leaves ordinary recall, and stays stored."""

from collections.abc import Iterable

from slowwave.warehouse.snapshot import Snapshot


def archived(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    return {mark.target for mark in snapshot.targeting(ids, "archive") if mark.target}
