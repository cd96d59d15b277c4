"""Keeps the search index. It is derived: what it lacks is searched from the keyed stores, and a cycle catches it up."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager
from copy import deepcopy
from itertools import chain, count
from pathlib import Path

from slowwave.model.item import Item
from slowwave.recall import stored
from slowwave.recall.entries import Cutter, find_searched, text_of
from slowwave.recall.stored import IndexDamagedError, Mark, Stored
from slowwave.session import Progress, silent
from slowwave.warehouse.filters import Range
from slowwave.warehouse.selections import id_at
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_COMMIT_EVERY = 100_000  # items: the most work that a kill can lose
_READ_AT_ONCE = 200
_FEW = 2_000


def update_index(snapshot: Snapshot, progress: Progress = silent) -> int:
    """Adds what the index lacks, building it anew if it is damaged. Returns how many items were added."""
    added = 0
    with index_lock(snapshot.space):
        while True:
            index = usable_index(snapshot.space)
            if index is None:
                _remove(words_folder(snapshot.space))
            if (more := _add_next(snapshot, index)) is None:
                return added
            added += more
            progress(f"Indexed {added:,} items")


def rebuild_index(snapshot: Snapshot) -> int:
    """Removes every index file and embedding, then indexes what the snapshot holds."""
    with index_lock(snapshot.space):
        _remove(snapshot.space.index)
        return update_index(snapshot)


def is_indexed(snapshot: Snapshot, id: str) -> bool:
    index = usable_index(snapshot.space)
    found = filter(text_of, find_searched(snapshot, id=id, any_time=True))
    return index is not None and any(item.seq <= index.mark.last[item.derived][0] for item in found)


def index_fault(snapshot: Snapshot) -> str | None:
    """Reads every file. An index that is missing or behind has no fault."""
    folder = words_folder(snapshot.space)
    try:
        if index := stored.open_stored(folder):
            for path in stored.segment_files(folder):
                stored.check_file(path)
            if not reaches(snapshot.space, index.mark.last):
                return "the search index holds items that the space does not; the next cycle rebuilds it"
    except IndexDamagedError as error:
        return f"the search index is damaged ({error}); the next cycle rebuilds it"
    return None


def usable_index(space: Space) -> Stored | None:
    try:
        index = stored.open_stored(words_folder(space))
    except IndexDamagedError:
        return None
    return index if index and reaches(space, index.mark.last) else None


def words_folder(space: Space) -> Path:
    return space.index / "words"


def index_lock(space: Space) -> AbstractContextManager[None]:
    from slowwave.warehouse.locks import held  # slow to import, and a recall seldom needs it

    space.create()
    return held(space.folder / "index.lock")


def last_seqs(snapshot: Snapshot) -> tuple[int, int]:
    return snapshot.last_seq, snapshot.manifest.last_derived


def unindexed(snapshot: Snapshot, index: Stored | None) -> int:
    """How many items the index has yet to look at."""
    reached = (index.mark if index else Mark()).last
    return sum(max(0, last - seq) for last, (seq, _) in zip(last_seqs(snapshot), reached, strict=True))


def searched_items(
    snapshot: Snapshot, derived: bool, after: int, through: int, at_once: int = _READ_AT_ONCE
) -> Iterator[Item]:
    while items := find_searched(
        snapshot, seq=Range(after=after, through=through), derived=derived, any_time=True, limit=at_once
    ):
        yield from filter(text_of, items)
        after = items[-1].seq


def reaches(space: Space, last: list[tuple[int, str]]) -> bool:
    """Whether the space still has these items. It has not, once it was put back to an earlier state."""
    return all(id_at(space, bool(derived), seq) == id for derived, (seq, id) in enumerate(last) if seq)


def _add_next(snapshot: Snapshot, index: Stored | None) -> int | None:
    """Makes one commit. Returns None if there is nothing to add."""
    mark = deepcopy(index.mark) if index else Mark()
    ranges = [
        (after, min(last, after + _COMMIT_EVERY))
        for (after, _), last in zip(mark.last, last_seqs(snapshot), strict=True)
    ]
    sources = []
    for derived, (after, through) in zip((False, True), ranges, strict=True):
        if through > after:
            mark.last[derived] = (through, id_at(snapshot.space, derived, through))
            sources.append(searched_items(snapshot, derived, after, through))
    items = chain(*sources)
    first = next(items, None)
    # A few records without text are not worth a commit.
    if first is None and sum(max(0, through - after) for after, through in ranges) < _FEW:
        return None
    numbers = count()
    counted = (item for item, _ in zip(chain([first] if first else [], items), numbers, strict=False))
    cutter = Cutter(snapshot.policy.zone, index)
    try:
        stored.append(words_folder(snapshot.space), cutter.entries(counted), mark)
    except ValueError as error:  # how tantivy reports a full disk
        raise OSError(f"The search index could not be written: {error}") from None
    return next(numbers)


def _remove(folder: Path) -> None:
    stored.close_all()
    # The list of files goes first, so that a kill here leaves no index rather than a damaged one.
    for listing in folder.glob("**/meta.json"):
        listing.unlink()
    if folder.exists():
        shutil.rmtree(folder)
