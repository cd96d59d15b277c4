"""The shipped deployments, on PostgreSQL, with two workers that share only the bucket."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from support import a_month, ask_prefect, column, contents, eventually, noon, said, space_of

from slowwave import Memory
from slowwave.tasks.stages import STAGES

pytestmark = pytest.mark.services
PREFECT = [sys.executable, "-m", "prefect", "--no-prompt"]


def kill(worker):
    """As when its machine dies: the worker and the run that it started."""
    with suppress(psutil.NoSuchProcess):
        for process in (psutil.Process(worker.pid), *psutil.Process(worker.pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    worker.wait()


def test_two_workers_serve_the_deployments_and_one_takes_over_from_the_other(prefect_on_postgres, machine, tmp_path):
    from prefect.workers.process import ProcessWorker

    api = httpx.Client(base_url=prefect_on_postgres, timeout=60, trust_env=False)
    pool = {"name": "slowwave", "type": "process", "base_job_template": ProcessWorker.get_default_base_job_template()}
    api.post("/work_pools/", json=pool).raise_for_status()
    file = Path(__file__).parents[2] / "deployments" / "prefect.yaml"
    subprocess.run([*PREFECT, "deploy", "--all", "--prefect-file", file], check=True, capture_output=True)
    deployed = {each["entrypoint"].rpartition(".")[2]: each["id"] for each in api.post("/deployments/filter").json()}
    assert sorted(deployed) == ["backfill_history", "check_spaces", "sleep_all", "sleep_cycle", "think"]
    [automation] = api.post("/automations/filter").json()
    assert automation["trigger"]["expect"] == ["slowwave.cycle.wanted"]
    for id in deployed.values():  # so that only this test starts runs
        api.post(f"/deployments/{id}/pause_deployment").raise_for_status()

    def start(flow, **parameters):
        return api.post(f"/deployments/{deployed[flow]}/create_flow_run", json={"parameters": parameters}).json()["id"]

    def ending(run):
        def final():
            state = api.get(f"/flow_runs/{run}").json()["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CRASHED") and state

        return eventually(final)

    spaces, workers = {name: machine("agent", name) for name in ("acme", "zenith")}, {}
    for memory in spaces.values():
        memory.ingest(a_month())
    try:
        for name in ("one", "two"):
            variables = {"SLOWWAVE_HOME": str(space_of(machine(name)).home), "PREFECT_WORKER_QUERY_SECONDS": "1"}
            with (tmp_path / f"{name}.log").open("w") as log:
                command = [*PREFECT, "worker", "start", "--pool", "slowwave", "--name", name, "--limit", "1"]
                workers[name] = subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log)
        missing = start("sleep_cycle", space="mistyped")
        start("sleep_cycle", space="acme", at=noon("02-03"))
        eventually(lambda: column(spaces["acme"], "select status from cycles") == ["running"], pause=0.05)
        [busy] = [name for name in workers if (tmp_path / name / "spaces" / "acme").exists()]
        kill(workers[busy])
        assert 'no space "mistyped"' in ending(missing)["message"]
        eventually(lambda: not spaces["acme"].status().healthy)
        assert ending(start("sleep_all", at=noon("02-03")))["type"] == "COMPLETED"
    finally:
        for worker in workers.values():
            kill(worker)
    assert column(spaces["acme"], "select id || ' ' || status from cycles") == ["cycle-1 completed"]
    assert contents(spaces["acme"]) == contents(spaces["zenith"])
    assert [each.space for each in spaces["acme"].status_all().spaces] == ["acme", "zenith"]


def test_a_round_spreads_over_processes_and_over_dask_workers_with_their_own_home(prefect_url, machine, monkeypatch):
    from distributed import LocalCluster

    spaces = [machine("agent", name) for name in "ab"]
    for memory in spaces:
        memory.remember("Wedge the clay.")
    elsewhere = space_of(machine("elsewhere")).home
    monkeypatch.setenv("SLOWWAVE_HOME", str(elsewhere))
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        first = spaces[0].sleep_all(quick=True, dask=cluster.scheduler_address)
    second = spaces[0].sleep_all(quick=True, workers=2)
    assert [(each.cycle, each.status) for report in (first, second) for each in report.spaces] == [
        (cycle, "completed") for cycle in ("cycle-1", "cycle-2") for _ in spaces
    ]
    assert sorted(path.name for path in elsewhere.glob("spaces/*")) == ["a", "b"]


def test_a_space_that_kills_its_worker_process_fails_alone(prefect_url, home):
    for name in "abc":
        Memory(home, name).ingest(said("m", "01-06", "I live in Ghent."))
    (home / "slowwave.toml").write_text(
        '[teachers.fatal]\ncommand = ["sh", "-c", "kill -9 $PPID"]\n[spaces.a]\nconsolidate.teacher = "fatal"\n'
    )
    found = Memory(home).sleep_all(workers=2).spaces
    assert [(each.space, each.status) for each in found] == [("a", "failed"), ("b", "completed"), ("c", "completed")]
    assert "worker process died" in found[0].error and not Memory(home, "a").status().healthy
    run = {"flow_runs": {"id": {"any_": column(Memory(home, "c"), "select flow_run from cycles")}}}
    eventually(lambda: ask_prefect("POST", f"{prefect_url}/task_runs/count", json=run).json() == len(STAGES))
