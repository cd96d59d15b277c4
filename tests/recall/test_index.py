import shutil
import time

import pytest
from support import run_steps, said, snapshot_of, space_of

from slowwave import Memory
from slowwave.knowledge.steps import consolidate
from slowwave.recall import head_start, index, shelf, steps, stored
from slowwave.recall.index import index_fault, is_indexed, rebuild_index, update_index, usable_index, words_folder


def kilns(first, last):
    return [said(f"k{n}", "01-05", f"Kiln number {n} is hot.") for n in range(first, last)]


def recalled(memory):
    return sorted(item.id for item in memory.recall("kiln", limit=100).items)


def entries(memory):
    return usable_index(space_of(memory)).mark.entries


@pytest.fixture
def indexed(memory):
    memory.ingest(kilns(0, 5))
    assert update_index(snapshot_of(memory)) == 5
    assert len(recalled(memory)) == 5  # and the index is now open in this process
    return memory


def test_a_cycle_indexes_only_what_is_new(indexed):
    indexed.ingest(kilns(5, 7))
    assert [is_indexed(snapshot_of(indexed), id) for id in ("k0", "k6", "nothing")] == [True, False, False]
    assert (len(recalled(indexed)), index_fault(snapshot_of(indexed))) == (7, None)
    assert [update_index(snapshot_of(indexed)) for _ in range(2)] == [2, 0]


def test_a_large_intake_is_indexed_by_a_second_process(indexed, monkeypatch):
    monkeypatch.setattr(head_start, "WORTH_A_PROCESS", 8)
    for first, last, ahead in ((5, 7, 0), (7, 13, 8)):
        indexed.ingest(kilns(first, last))
        indexed.sleep(direct=True, quick=True)  # stores the events, and indexes none
        with head_start.indexing_ahead(space_of(indexed)) as process:
            assert process.wait() == ahead
    assert entries(indexed) == len(recalled(indexed)) == 13


@pytest.mark.parametrize(("most", "follows"), [(100, True), (0, False)])
def test_the_second_process_goes_on_to_what_is_derived_unless_the_space_is_huge(memory, monkeypatch, most, follows):
    for name, value in (("MOST_FOLLOWED", most), ("WORTH_A_PROCESS", 1), ("WORTH_A_COMMIT", 1)):
        monkeypatch.setattr(head_start, name, value)
    memory.ingest({"type": "message", "id": "home", "at": "2025-06-01", "role": "user", "text": "I live in Ghent."})
    memory.sleep(direct=True, quick=True)
    with head_start.indexing_ahead(space_of(memory)) as process:
        deadline = time.monotonic() + 120
        while not is_indexed(snapshot_of(memory), "home") and time.monotonic() < deadline:
            time.sleep(0.05)
        with index.index_lock(space_of(memory)):  # free once its first round is over
            run_steps(memory, "06-02", consolidate)
        process.follow(space_of(memory))
        process.wait()
    [claim] = snapshot_of(memory).find(kind="claim", derived=True)
    assert is_indexed(snapshot_of(memory), claim.id) == follows


def test_a_cycle_counts_what_was_indexed_ahead(memory, home, monkeypatch):
    counts = []
    for each, least in ((memory, 3), (Memory(home, "alone"), 100)):
        monkeypatch.setattr(head_start, "WORTH_A_PROCESS", least)
        each.ingest(kilns(0, 5))
        counts.append(each.sleep(direct=True).stages[-1].figures["indexed"])
    assert counts[0] == counts[1] >= 5


def halve(path):
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size // 2)


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [halve, flip, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("name", ["*.idx", "*.term", "*.store", "*.fast", "*.del", "meta.json"])
def test_a_damaged_index_is_named_and_mended_and_recall_goes_on(indexed, name, damage):
    indexed.ingest(kilns(5, 6))
    update_index(snapshot_of(indexed))
    before = recalled(indexed)
    damage(next(words_folder(space_of(indexed)).glob(name)))
    assert recalled(indexed) == before
    assert "damaged" in index_fault(snapshot_of(indexed))
    update_index(snapshot_of(indexed))
    assert (recalled(indexed), entries(indexed), index_fault(snapshot_of(indexed))) == (before, 6, None)


@pytest.mark.parametrize("name", ["*.store", "meta.json", ".managed.json", "*"])
def test_missing_files_are_made_again(indexed, name):
    for path in words_folder(space_of(indexed)).glob(name):
        path.unlink()
    indexed.ingest(kilns(5, 6))
    assert len(recalled(indexed)) == 6
    run_steps(indexed, "01-06", steps.index)
    assert (entries(indexed), index_fault(snapshot_of(indexed))) == (6, None)


def test_a_damaged_list_of_managed_files_does_not_stop_the_cycle(indexed):
    halve(words_folder(space_of(indexed)) / ".managed.json")
    indexed.ingest(kilns(5, 6))
    update_index(snapshot_of(indexed))
    assert (entries(indexed), index_fault(snapshot_of(indexed))) == (6, None)


def test_an_index_that_is_ahead_of_its_space_is_not_believed(indexed, home):
    from slowwave import Memory

    other = Memory(home, "other")
    other.ingest([said("other", "01-05", "A kiln of another space.")])
    shutil.copytree(space_of(indexed).index, space_of(other).index)
    assert recalled(other) == ["other"]
    assert "does not" in index_fault(snapshot_of(other))
    update_index(snapshot_of(other))
    assert (entries(other), index_fault(snapshot_of(other))) == (1, None)


@pytest.mark.parametrize("after", [0, 1, 3, 4])
def test_an_interruption_doubles_nothing(memory, monkeypatch, after):
    memory.ingest(kilns(0, 8))
    monkeypatch.setattr(index, "_COMMIT_EVERY", 3)
    real, left = stored._document, iter(range(after))

    def document(entry):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return real(entry)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stored, "_document", document)
        update_index(snapshot_of(memory))
    assert (len(recalled(memory)), index_fault(snapshot_of(memory))) == (8, None)
    update_index(snapshot_of(memory))
    assert (entries(memory), usable_index(space_of(memory)).frequency("kiln")) == (8, 8)


def test_rebuilding_leaves_no_old_file(indexed):
    folder = space_of(indexed).index
    (folder / "vectors.bin").write_bytes(b"old")
    old = {path for path in folder.rglob("*.*") if not path.name.startswith((".", "meta"))}
    assert rebuild_index(snapshot_of(indexed)) == 5
    assert not old & set(folder.rglob("*"))


def test_an_index_of_another_version_is_rebuilt_without_complaint(indexed, monkeypatch):
    monkeypatch.setattr(stored, "VERSION", stored.VERSION + 1)
    stored.close_all()
    assert (usable_index(space_of(indexed)), index_fault(snapshot_of(indexed))) == (None, None)
    assert len(recalled(indexed)) == 5


def test_recall_catches_up_an_index_that_is_far_behind(indexed, monkeypatch):
    monkeypatch.setattr(shelf, "FAR_BEHIND", 3)
    indexed.ingest(kilns(5, 9))
    assert (len(recalled(indexed)), entries(indexed)) == (9, 9)
