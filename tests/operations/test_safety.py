import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import a_month, column, contents, noon, said, sleep, space_of

from slowwave import Memory, SlowwaveError
from slowwave.warehouse import lookup


class Killed(BaseException):
    """Like a real kill, nothing gets to handle it."""


@pytest.fixture(scope="module")
def slept_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("slept")
    sleep(Memory(home), "02-03", *a_month())
    return home


@pytest.fixture(scope="module")
def drained_home(slept_home, tmp_path_factory):
    """A second cycle copies what the first put in the inbox, so that everything has two copies."""
    home = shutil.copytree(slept_home, tmp_path_factory.mktemp("drained") / "home")
    sleep(Memory(home), "02-04")
    return home


@pytest.fixture
def slept(drained_home, home):
    shutil.copytree(drained_home, home)
    return Memory(home)


def cut(path):
    lookup.disconnect(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    "fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full disk"]
)
def test_a_cycle_stopped_at_every_write_ends_like_an_undisturbed_one(memory, slept_home, monkeypatch, fault):
    """Each run gets one write further into the next commit than the last, so that every write is tried."""
    memory.ingest(a_month())
    space, rename, state = space_of(memory), Path.replace, {"stops": 0, "allowed": 0}

    def failing(draft, path):
        if state["written"] >= state["allowed"]:
            state["stops"] += 1
            raise fault
        state["written"] += 1
        return rename(draft, path)

    def committed():
        return memory.sql("select count(*) from gate_results where table_name <> 'cycle_log'").rows

    step, report = 1 if isinstance(fault, Killed) else 4, None
    while not (report and report.status == "completed"):
        state["written"], before = 0, committed()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            try:
                report = memory.sleep(at=noon("02-03"), direct=True)
            except (Killed, OSError):
                report = None
        assert column(memory, "select count(*) from evidence") == [len(a_month())]
        if committed() != before:
            assert memory.verify().ok
        state["allowed"] = state["allowed"] + step if committed() == before else 0
    assert state["stops"] > 10 and space.manifest.exists()
    assert contents(memory) == contents(Memory(slept_home))


@pytest.mark.parametrize(
    "name",
    [
        "tables/events/*.parquet",
        "tables/derived/*.parquet",
        "tables/cycle_log/*.parquet",
        "manifest.json",
        "inbox.sqlite",
        "lookup.sqlite",
    ],
)
@pytest.mark.parametrize("harm", [cut, Path.unlink])
def test_a_damaged_file_is_named_and_mended_with_nothing_lost(slept, name, harm):
    before = contents(slept)
    path = min(space_of(slept).folder.glob(name))
    lookup.disconnect(path)
    harm(path)
    if (name, harm) != ("lookup.sqlite", Path.unlink):  # that one is rebuilt on reading
        assert any(path.name in problem for problem in slept.verify().problems)
    assert slept.verify(repair=True).ok
    assert contents(slept) == before
    assert slept.ingest(a_month()).added == 0


def test_the_next_cycle_mends_cut_off_tables_and_the_index_by_itself(slept):
    space = space_of(slept)
    cut(min(space.tables.glob("events/*.parquet")))
    cut(max((path for path in space.index.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size))
    with pytest.raises(SlowwaveError, match="verify --repair"):
        slept.sql("from evidence")
    assert "Found a damaged file" in str(sleep(slept, "02-05"))
    assert slept.verify().ok and slept.show("m1").recallable


def test_losing_both_copies_is_said_plainly(slept):
    for path in space_of(slept).tables.glob("derived/*"):
        cut(path)
    with pytest.raises(SlowwaveError, match=r"both damaged.*backup"):
        slept.verify(repair=True)


def test_a_backup_taken_during_a_cycle_and_writes_is_whole(memory, tmp_path):
    memory.ingest(a_month())
    with ThreadPoolExecutor(2) as pool:
        busy = [
            pool.submit(sleep, memory, "02-03"),
            pool.submit(lambda: [memory.remember(f"pot {n}") for n in range(20)]),
        ]
        folders = [memory.backup(tmp_path / f"backup-{n}").folder for n in range(3)]
        [work.result() for work in busy]
    elsewhere = Memory(tmp_path / "elsewhere")
    elsewhere.restore(folders[1])
    sleep(elsewhere, "02-04")
    assert elsewhere.verify().ok and elsewhere.belief("mei", "lives_in").accepted == ["Leuven"]
    assert str(tmp_path / "backup-1") not in (space_of(elsewhere).folder / "views.sql").read_text()


def test_a_restore_overwrites_nothing(slept, tmp_path, home):
    backup = slept.backup(tmp_path / "backup").folder
    slept.ingest(said("new", "02-04", "Bought a wheel."))
    with pytest.raises(SlowwaveError, match="not empty"):
        slept.backup(backup)
    with pytest.raises(SlowwaveError, match="--replace"):
        slept.restore(backup)
    assert slept.restore(backup, into="older").spaces == ["older"]
    slept.restore(backup, replace=True)
    assert slept.status().evidence == Memory(home, "older").status().evidence == len(a_month())
    shutil.move(next(home.glob("replaced/*")), home / "spaces" / "aside")
    assert Memory(home, "aside").show("new").text == "Bought a wheel."


def test_a_named_space_is_rolled_back_alone_and_still_knows_its_copies(home, tmp_path):
    ana, bo = Memory(home, "ana"), Memory(home, "bo")
    for each in (ana, bo):
        each.ingest(said("old", "01-04", "The kiln is cold."))
    first = ana.backup(tmp_path / "first", all_spaces=True).folder
    for each in (ana, bo):
        each.ingest(said("new", "02-04", "Bought a wheel."))
    second = ana.backup(tmp_path / "second").folder
    with pytest.raises(SlowwaveError, match='no space "anna"'):
        Memory(home, "anna").restore(first, replace=True)
    assert ana.restore(first, replace=True).spaces == ["ana"]
    assert (ana.status().evidence, bo.status().evidence) == (1, 2)
    ana.restore(first, into="older")
    told = str(ana.forget(subject="kiln", yes=True))
    assert all(copy in told for copy in (f"backup: {first}", f"backup: {second}", "space: older"))


def test_a_damaged_backup_is_not_restored(slept, tmp_path):
    slept.backup(tmp_path / "backup")
    cut(next(tmp_path.glob("backup/spaces/default/tables/events/*.parquet")))
    with pytest.raises(SlowwaveError, match="damaged"):
        slept.restore(tmp_path / "backup", replace=True)
    assert slept.verify().ok
