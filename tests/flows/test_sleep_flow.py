import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from support import a_month, column, contents, eventually, noon, reserved_port, said, sleep

from slowwave import Memory, SlowwaveError
from slowwave.cycle import step
from slowwave.tasks.stages import STAGES


def records(url, kind, flow_run):
    wanted = {"flow_runs": {"id": {"any_": [flow_run]}}}
    if kind == "logs":
        wanted = {"logs": {"flow_run_id": {"any_": [flow_run]}}}
    return httpx.post(f"{url}/{kind}/filter", json=wanted).raise_for_status().json()


def finished_tasks(url, flow_run, count):
    def found():
        tasks = [task for task in records(url, "task_runs", flow_run) if task["end_time"]]
        return len(tasks) == count and sorted(tasks, key=lambda task: task["start_time"])

    return eventually(found)


def test_the_flow_gives_the_same_tables_as_direct_and_tells_prefect_no_memory(prefect_url, memory, tmp_path):
    report, direct = memory.sleep(*a_month(), at=noon("02-03")), Memory(tmp_path / "direct")
    sleep(direct, "02-03", *a_month())
    assert contents(memory) == contents(direct)

    tasks = finished_tasks(prefect_url, report.flow_run, 9)
    assert [(task["name"], task["state_name"]) for task in tasks] == [(name, "Completed") for name in STAGES]
    told = {
        kind: records(prefect_url, kind, report.flow_run) for kind in ("flow_runs", "task_runs", "artifacts", "logs")
    }
    assert told["flow_runs"][0]["name"] == "default: full cycle as of 2025-02-03 12:00"
    assert {artifact["key"] for artifact in told["artifacts"]} == {"report-default", "gate-default"}
    assert not [
        word
        for word in ("Ghent", "thermocouple", "glaze", "bisque", "台南")
        if word in json.dumps(told, ensure_ascii=False)
    ]


def test_a_stage_is_retried_and_its_error_stays_in_the_space(prefect_url, memory, monkeypatch):
    def broken(snapshot, cycle):
        raise ValueError(snapshot.get("a").text)

    monkeypatch.setitem(STAGES, "claim", (step()(broken),))
    report = memory.sleep(said("a", "01-06", "The recipe is private."), at=noon("01-07"))
    assert report.status == "failed" and "recipe" in report.error
    assert [(task["state_name"], task["run_count"]) for task in finished_tasks(prefect_url, report.flow_run, 2)] == [
        ("Completed", 1),
        ("Failed", 3),
    ]
    assert "recipe" not in json.dumps(
        [records(prefect_url, kind, report.flow_run) for kind in ("flow_runs", "task_runs", "logs")]
    )


def test_a_backfill_is_a_flow_with_a_run_for_each_cycle(prefect_url, memory):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    assert memory.backfill(noon("01-07"), noon("01-14"), "7d").ran == 2
    runs = [records(prefect_url, "flow_runs", id)[0] for id in column(memory, "select flow_run from cycles")]
    assert [(run["state_name"], bool(run["parent_task_run_id"])) for run in runs] == [("Completed", True)] * 2


def test_spaces_fan_out_and_a_damaged_one_fails_alone(prefect_url, home):
    for name in "abc":
        Memory(home, name).remember(f"This is space {name}.")
    (home / "spaces" / "b" / "manifest.json").write_text('{"format": 999}')
    report = Memory(home).sleep_all(quick=True)
    assert [space.status for space in report.spaces] == ["completed", "failed", "completed"]
    assert "Upgrade slowwave" in report.spaces[1].error


def test_a_dask_worker_killed_in_mid_cycle_loses_nothing(prefect_url, home):
    import psutil
    from distributed import LocalCluster

    spaces = [Memory(home, name) for name in "abc"]
    for memory in spaces:
        memory.ingest(a_month())

    def kill_whoever_sleeps_on_a():
        lock = str(home / "spaces" / "a" / "cycle.lock")
        eventually(lambda: column(spaces[0], "select status from cycles") == ["running"], pause=0.05)
        [victim] = [p for p in workers if lock in (file.path for file in p.open_files())]
        victim.kill()
        return column(spaces[0], "select status from cycles")

    from concurrent.futures import ThreadPoolExecutor

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        with ThreadPoolExecutor(1) as pool:
            killed = pool.submit(kill_whoever_sleeps_on_a)
            report = Memory(home).sleep_all(at=noon("02-03"), dask=cluster.scheduler_address)
    assert killed.result() == ["running"]
    assert [(space.status, space.cycle) for space in report.spaces] == [("completed", "cycle-1")] * 3
    assert contents(spaces[0]) == contents(spaces[1]) and spaces[0].verify().ok


def test_the_shipped_deployments_register_with_a_work_pool(prefect_url):
    from prefect.workers.process import ProcessWorker

    pool = {"name": "slowwave", "type": "process", "base_job_template": ProcessWorker.get_default_base_job_template()}
    httpx.post(f"{prefect_url}/work_pools/", json=pool).raise_for_status()
    file = Path(__file__).parents[2] / "deployments" / "prefect.yaml"
    command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all", "--prefect-file", file]
    done = subprocess.run(command, capture_output=True, text=True)
    deployed = httpx.post(f"{prefect_url}/deployments/filter").json()
    assert sorted(d["entrypoint"].rpartition(".")[2] for d in deployed) == [
        *("backfill_history", "check_spaces", "sleep_all", "sleep_cycle", "think")
    ], done.stdout + done.stderr
    [automation] = httpx.post(f"{prefect_url}/automations/filter").json()
    assert automation["trigger"]["expect"] == ["slowwave.cycle.wanted"]


def test_a_configured_server_that_is_down_is_named(memory):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with (
        reserved_port() as port,
        temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{port}/api"}),
        pytest.raises(SlowwaveError, match=f"{port}.*--direct"),
    ):
        memory.sleep()
