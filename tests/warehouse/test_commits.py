import errno
import json
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import column, said, sleep, snapshot_of, space_of

from slowwave import Memory, SlowwaveError
from slowwave.expectations.gate import store
from slowwave.model.access import CYCLE
from slowwave.model.errors import NotFoundError, StaleError
from slowwave.warehouse import frontier, manifest, parquet
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.commit import committing
from slowwave.warehouse.compaction import MANY_FILES, clean_up, compact
from slowwave.warehouse.manifest import read_manifest


def add_result(memory, name):
    with committing(space_of(memory)) as after:
        rows = parquet.from_dicts("gate_results", [{"check_name": name, "commit_no": after.commit}])
        after.tables.setdefault("gate_results", []).append(
            parquet.write_part(space_of(memory), "gate_results", after.commit, [rows])
        )


def test_reading_creates_nothing(memory, home):
    assert memory.recall("anything").items == []
    assert (memory.status().evidence, memory.sql("from evidence").rows) == (0, [])
    with pytest.raises(NotFoundError):
        memory.verify()
    assert not home.exists()


def test_appending_needs_the_standard_library_only(home):
    program = """if True:
        import sys
        from slowwave.model.access import LOCAL_OWNER
        from slowwave.model.item import Item
        from slowwave.model.times import now
        from slowwave.warehouse.inbox import append
        from slowwave.warehouse.space import Space
        append(Space.at(), [Item(id="a", kind="message", origin="person", occurred_at=now())], LOCAL_OWNER)
        print(sorted({name.split(".")[0] for name in sys.modules} - sys.stdlib_module_names))"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert [name for name in eval(loaded) if not name.startswith("_")] == ["slowwave"]
    assert column(Memory(home), "select id from evidence") == ["a"]


def test_a_commit_from_an_old_snapshot_is_refused(memory):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    with snapshot_of(memory) as old:
        add_result(memory, "meanwhile")
        with pytest.raises(StaleError):
            store(old, Changes(cursors={"step": [(1, 1)]}), CYCLE, "test")
    assert read_manifest(space_of(memory)).cursors == {}


def test_a_commit_of_several_tables_is_all_or_nothing(memory, monkeypatch):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    write, written = parquet.write_part, []

    def disk_fills(space, table, *rest):
        if written:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(table)
        return write(space, table, *rest)

    monkeypatch.setattr(parquet, "write_part", disk_fills)
    with pytest.raises(OSError, match="No space"):
        sleep(memory, "01-07")
    assert (written, read_manifest(space_of(memory)).tables) == (["events"], {})
    assert column(memory, "select id from evidence") == ["a"]
    assert clean_up(space_of(memory), grace=0) == 1


def test_compaction_keeps_every_row_and_spares_an_open_reader(memory):
    space, names = space_of(memory), [f"check-{n:02}" for n in range(MANY_FILES)]
    for name in names:
        add_result(memory, name)
    with snapshot_of(memory) as reader:
        assert compact(space) == MANY_FILES
        assert clean_up(space) == 0
        assert reader.value("SELECT count(*) FROM gate_results") == MANY_FILES
    clean_up(space, grace=0)
    assert len(list(space.tables.glob("*/*.parquet"))) == 1
    assert column(memory, "select check_name from gate_results") == names


def test_a_newer_format_is_refused_untouched(memory):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    path = space_of(memory).manifest
    path.write_text(newer := json.dumps({"format": manifest.FORMAT + 1, "unheard_of": True}))
    for action in (
        memory.status,
        lambda: memory.remember("more"),
        lambda: sleep(memory, "01-07"),
        lambda: memory.verify(repair=True),
    ):
        with pytest.raises(SlowwaveError, match="Upgrade slowwave"):
            action()
    assert path.read_text() == newer


def test_migrations_run_in_order_and_a_failed_one_changes_nothing(memory, monkeypatch):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    first, ran = manifest.FORMAT, []

    def upgrade(space, after):
        ran.append(after.format)
        if ran == [first + 1, first + 2]:
            raise OSError("power cut")

    monkeypatch.setattr(manifest, "FORMAT", first + 2)
    for number in (first + 1, first + 2):
        monkeypatch.setitem(
            sys.modules, f"slowwave.warehouse.migrations.to_{number}", types.SimpleNamespace(upgrade=upgrade)
        )
    with pytest.raises(OSError, match="power cut"):
        memory.status()
    assert read_manifest(space_of(memory)).format == first + 1
    assert column(memory, "select id from evidence") == ["a"]
    assert ran == [first + 1, first + 2, first + 2]


def test_one_memory_serves_many_threads_while_it_sleeps(memory):
    def write_and_read(number):
        memory.ingest(
            said("shared", "01-06", "Everyone says this."), said(f"m{number}", "01-06", f"Bowl {number} is fired.")
        )
        return memory.show(f"m{number}").text

    with ThreadPoolExecutor(6) as pool:
        cycle = pool.submit(sleep, memory, "01-07")
        assert list(pool.map(write_and_read, range(12))) == [f"Bowl {number} is fired." for number in range(12)]
        cycle.result()
    assert column(memory, "select count(*) from evidence") == [13]
    assert memory.verify().ok


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=8))
def test_a_frontier_covers_just_what_its_marks_did(marks):
    kept = []
    for mark in marks:
        kept = frontier.advance(kept, mark)
    gaps = list(frontier.gaps(kept, 12))
    for seq, time in ((seq, time) for seq in range(1, 13) for time in range(14)):
        covered = frontier.covers(marks, seq, time)
        assert frontier.covers(kept, seq, time) == covered
        assert sum(after < seq <= through and time > since for after, through, since in gaps) == (not covered)
