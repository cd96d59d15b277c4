import json

import pytest
from support import a_month, ask_prefect, column, contents, eventually, noon, reserved_port, said, sleep

from slowwave import Memory, SlowwaveError
from slowwave.cycle import step
from slowwave.tasks.stages import STAGES


def records(url, kind, flow_run):
    wanted = {"flow_runs": {"id": {"any_": [flow_run]}}}
    if kind == "logs":
        wanted = {"logs": {"flow_run_id": {"any_": [flow_run]}}}
    return ask_prefect("POST", f"{url}/{kind}/filter", json=wanted).json()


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
    assert told["flow_runs"][0]["name"] == "default: full cycle as of 2025-02-03 12:00 UTC"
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


@pytest.mark.services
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


def test_a_deployed_run_on_a_missing_home_or_space_fails_and_makes_nothing(prefect_url, home):
    from slowwave.flows.many import sleep_all
    from slowwave.flows.sleep import sleep_cycle

    for flow in (sleep_cycle, sleep_all):
        with pytest.raises(SlowwaveError, match="Is it mounted"):
            flow()
    assert not home.exists()
    Memory(home, "other").remember("Wedge the clay.")
    with pytest.raises(SlowwaveError, match='no space "default"'):
        sleep_cycle()


def test_a_users_flow_puts_a_task_between_stages_and_sees_what_the_gate_refused(prefect_url, memory, home):
    from prefect import flow, task

    from slowwave.flows.stages import run_stages

    memory.ingest(said("kept", "01-06", "Wedge the clay."), said("call", "01-06", "Ring 555-0103."))
    (home / "slowwave.toml").write_text(
        "[[checks]]\nname = 'no_phones'\ntable = 'events'\nexpect = \"text NOT LIKE '%555-%'\"\nreason = 'a phone'"
    )
    seen = []
    audit = task(lambda stage: seen.append(stage.figures["refused"]), task_run_name="audit")
    run = flow(lambda: run_stages(after={"assess": audit}, scope="quick").flow_run, name="mine")()
    tasks = finished_tasks(prefect_url, run, 10)
    assert seen == [1] and [task["name"] for task in tasks[:3]] == ["assess", "audit", "claim"]
    assert [each["id"] for each in tasks[2]["task_inputs"]["follows"]] == [tasks[0]["id"]]
    assert records(prefect_url, "flow_runs", run)[0]["tags"] == ["space:default"]
    [refused] = [each for each in records(prefect_url, "artifacts", run) if each["key"] == "refused-default"]
    assert json.loads(refused["data"]) == [
        {"check": "no_phones", "table": "events", "rows": 1, "ids": "call", "reason": "a phone"}
    ]
    [warning] = eventually(lambda: [log for log in records(prefect_url, "logs", run) if log["level"] == 30])
    assert warning["message"] == "The gate refused 1 row in assess: no_phones"
    wanted = {
        "event": {"name": ["prefect.asset.materialization.succeeded"]},
        "resource": {"id": ["slowwave://default/events"]},
        "related": {"id": [f"prefect.flow-run.{run}"]},
    }
    [event] = eventually(
        lambda: ask_prefect("POST", f"{prefect_url}/events/filter", json={"filter": wanted}).json()["events"]
    )
    assert "slowwave://default/inbox" in str(event["related"]) and event["payload"]["rows_added"] == 1


def test_a_configured_server_that_is_down_is_named(memory):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with (
        reserved_port() as port,
        temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{port}/api"}),
        pytest.raises(SlowwaveError, match=f"{port}.*--direct"),
    ):
        memory.sleep()
