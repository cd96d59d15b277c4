"""Machines that share only a bucket."""

import gzip
import io
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from support import a_month, column, contents, eventually, noon, reserved_port, said, sleep, space_of

from slowwave import Memory, SlowwaveError
from slowwave.warehouse.remote.bucket import Bucket

pytestmark = pytest.mark.services


def sleeping(memory):
    """Another process, in the middle of a cycle."""
    command = [sys.executable, "-m", "slowwave", "sleep", "--direct", "--at", noon("02-03")]
    return subprocess.Popen([*command, "--home", space_of(memory).home], stdout=subprocess.PIPE, text=True)


def in_mid_cycle(memory):
    eventually(lambda: column(memory, "select count(*) from derived") != [0], pause=0.02)


def test_every_machine_sees_the_same_events_in_the_same_order(machine):
    machines = [machine(name) for name in "abc"]

    def write(memory):
        for n in range(8):
            memory.remember(f"Bowl {n} of {space_of(memory).home.name}.")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, machines))
    seen = [memory.sql("select seq, id from events order by seq").rows for memory in (*machines, machine("new"))]
    assert len(seen[0]) == 24 and all(each == seen[0] for each in seen)


def test_a_killed_workers_cycle_is_finished_by_another_as_if_on_one_disk(machine, memory):
    a, b = machine("a"), machine("b")
    b.ingest(a_month())
    worker = sleeping(a)
    in_mid_cycle(b)
    worker.kill()
    worker.communicate()
    shutil.rmtree(space_of(a).home)
    assert column(b, "select status from cycles") == ["running"]
    eventually(lambda: not b.status().healthy)
    assert sleep(b, "02-03").cycle == "cycle-1"
    sleep(memory, "02-03", *a_month())
    new = machine("new")
    assert contents(new) == contents(memory) and new.verify().ok and new.status().healthy
    assert "thermocouple" in str(new.recall("Why did the kiln fail?"))


def test_a_worker_that_lost_its_lease_publishes_nothing(machine):
    a, b = machine("a"), machine("b")
    b.ingest(a_month())
    worker = sleeping(a)
    try:
        in_mid_cycle(b)
        worker.send_signal(signal.SIGSTOP)
        eventually(lambda: not b.status().healthy)
        # The lease is taken and nothing is committed, so only the lease can stop the worker.
        from slowwave.warehouse.locks import cycle_lock

        with cycle_lock(space_of(b)):
            commit = b.status().basis.commit
            worker.send_signal(signal.SIGCONT)
            assert "lost its lease" in worker.communicate(timeout=120)[0] and worker.returncode == 1
            assert b.status().basis.commit == commit
    finally:
        worker.kill()
    assert sleep(b, "02-03").cycle == "cycle-1" and a.verify().ok and contents(a) == contents(b)


def test_forget_reaches_the_bucket_its_old_versions_and_each_cache(machine, s3, bucket):
    def in_bucket():
        for version in s3.list_object_versions(Bucket=bucket)["Versions"]:
            content = s3.get_object(Bucket=bucket, Key=version["Key"], VersionId=version["VersionId"])["Body"].read()
            if version["Key"].endswith(".parquet"):
                content = str(pq.read_table(io.BytesIO(content)).to_pylist()).encode()
            yield gzip.decompress(content) if version["Key"].endswith(".gz") else content

    def in_cache(memory):
        for path in filter(lambda path: path.is_file(), space_of(memory).folder.rglob("*")):
            yield str(pq.read_table(path).to_pylist()).encode() if ".parquet" in path.name else path.read_bytes()

    def holds(files):
        return any(b"zanzibar" in content.lower() for content in files)

    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    a, b = machine("a"), machine("b")
    sleep(a, "02-03", said("secret", "01-06", "I live in Zanzibar."), said("kept", "01-07", "I work at Acme."))
    assert holds(in_bucket()) and holds(in_cache(a))
    assert b.forget("secret", yes=True).status == "completed"
    assert not holds(in_bucket()) and not holds(in_cache(b)) and holds(in_cache(a))
    assert "Acme" in str(a.recall("Where does mei work?"))
    assert not holds(in_cache(a)) and a.verify().ok
    sleep(a, "02-04")
    assert column(b, "select id from evidence where kind = 'message'") == ["kept"]


def test_a_local_space_moves_in_and_copies_stand_alone(machine, tmp_path):
    sleep(Memory(tmp_path / "a"), "02-03", said("m", "01-06", "I live in Ghent."))
    Memory(tmp_path / "other").remember("Another space of the same name.")
    a, b = machine("a"), machine("b")
    assert contents(a) == contents(b) and column(b, "select value from beliefs") == ["Ghent"]
    with pytest.raises(SlowwaveError, match="is another space"):
        machine("other").status()

    b.backup(tmp_path / "backup")
    b.sleep(said("rehearsed", "01-07", "Wedge the clay."), dry_run=True)
    Memory(tmp_path / "backup").remember("Only in the backup.")
    assert column(a, "select id from evidence") == ["m"]
    b.restore(tmp_path / "backup", into="restored")
    assert [each.space for each in machine("c").status_all().spaces] == ["default", "restored"]

    next(space_of(b).tables.glob("derived/*.parquet")).write_bytes(b"")
    assert b.verify(repair=True).ok and contents(a) == contents(b)
    (tmp_path / "b" / "slowwave.toml").unlink()
    with pytest.raises(SlowwaveError, match="cache of a bucket"):
        b.remember("This would reach no other machine.")


def test_a_write_that_the_bucket_did_not_take_is_an_error(machine, monkeypatch):
    a = machine("a")
    a.remember("First.")
    with monkeypatch.context() as patch, pytest.raises(SlowwaveError, match="AWS_"):
        patch.setenv("AWS_SECRET_ACCESS_KEY", "another-made-up-secret")
        a.remember("Second.")
    with monkeypatch.context() as patch, reserved_port() as port, pytest.raises(SlowwaveError, match="connect"):
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        patch.setenv("AWS_MAX_ATTEMPTS", "1")
        a.remember("Third.")
    assert column(a, "select text from evidence") == ["First."]
    monkeypatch.setattr(Bucket, "put_if", lambda *_: True)
    with pytest.raises(SlowwaveError, match="ignores conditional writes"):
        machine("a", "new").remember("Fourth.")
