import json
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from support import ask_prefect, column, eventually, noon, said

from slowwave import Memory
from slowwave.flows.server import prefect_server
from slowwave.tasks.stages import STAGES

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A home that slept once on the embedded server, and then `slowwave serve` on it."""
    home = tmp_path_factory.mktemp("served")
    (home / "slowwave.toml").write_text('[schedule]\ncheck_every = "1s"\nbacklog = 3\n')
    slowwave, place = [sys.executable, "-m", "slowwave"], ["--home", home]
    first = subprocess.run(
        [*slowwave, "sleep", "--at", noon("01-07"), "--json", *place], capture_output=True, text=True
    )
    assert first.returncode == 0, first.stderr
    with (home / "serve.log").open("w") as log:
        server = subprocess.Popen(
            [*slowwave, "serve", "--port", "0", *place], stdout=subprocess.PIPE, stderr=log, text=True
        )
    children = []
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        yield Memory(home), address, json.loads(first.stdout)["flow_run"]
        children = psutil.Process(server.pid).children(recursive=True)
    finally:
        server.terminate()
        server.communicate(timeout=90)
    assert server.returncode == 0 and "Traceback" not in (home / "serve.log").read_text()
    assert children and psutil.wait_procs(children, timeout=20)[1] == []


def cycles(memory):
    return memory.sql("select scope, flow_run from cycles where status = 'completed' order by number").rows


def test_the_dashboard_leads_to_the_embedded_servers_history_in_the_ui(served, page, tmp_path):
    memory, address, flow_run = served
    tasks = ask_prefect(
        "POST", f"{address}/api/task_runs/filter", json={"flow_runs": {"id": {"any_": [flow_run]}}}
    ).json()
    assert sorted((task["name"], task["state_name"]) for task in tasks) == sorted(
        (name, "Completed") for name in STAGES
    )
    memory.report(tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    page.get_by_role("link", name="Prefect ↗", exact=True).last.click()
    page.wait_for_url(f"{address}/v2/runs/flow-run/{flow_run}*")
    page.get_by_text("default: full cycle as of 2025-01-07 12:00").first.wait_for()
    page.get_by_text("Artifacts", exact=True).last.click()
    page.get_by_text("report-default").locator("visible=true").first.wait_for()


def assert_closed_to_other_sites(page, api, creating, counting):
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        tried = page.evaluate(
            """async ([api, path, body]) => {
                await fetch(api + path, {method: "POST", mode: "no-cors", body: new Blob([JSON.stringify(body)])});
                const socket = new WebSocket(api.replace("http", "ws") + "/events/out", "prefect");
                return [
                    await new Promise(done => {
                        socket.onopen = () => done("read");
                        socket.onerror = () => done("refused");
                    }),
                    await fetch(`${api}/admin/version`).then(() => "read", () => "refused"),
                ];
            }""",
            [api, *creating],
        )
        site.shutdown()
    assert tried == ["refused", "refused"]
    assert ask_prefect("POST", f"{api}/flow_runs/count", json=counting).json() == 0
    hosts = {"rebound.example": 403, "127.0.0.1.example": 403, "localhost:8000": 200}  # the last is a tunnel
    assert {host: httpx.get(f"{api}/health", headers={"Host": host}).status_code for host in hosts} == hosts


def test_another_site_can_neither_read_the_server_nor_start_a_run(served, page):
    api = f"{served[1]}/api"
    deployment = ask_prefect("GET", f"{api}/deployments/name/think/on-demand").json()["id"]
    creating = (f"/deployments/{deployment}/create_flow_run", {})
    assert_closed_to_other_sites(page, api, creating, {"deployments": {"id": {"any_": [deployment]}}})


def test_the_server_that_sleep_starts_is_closed_to_other_sites_too(home, page):
    with prefect_server(home) as api:
        flow = ask_prefect("POST", f"{api}/flows/", json={"name": "kiln"}).json()["id"]
        assert_closed_to_other_sites(page, api, ("/flow_runs/", {"flow_id": flow}), {})


def test_a_backlog_triggers_a_run(served):
    memory, address, _ = served
    memory.ingest([said(f"m{n}", "01-08", f"Bowl {n}.") for n in range(3)])
    eventually(lambda: len(cycles(memory)) == 2)
    run = ask_prefect("GET", f"{address}/api/flow_runs/{cycles(memory)[1]['flow_run']}").json()
    assert run["created_by"]["type"] == "AUTOMATION"
    assert column(memory, "select pending from cycles order by number desc limit 1") == [0]


def test_the_schedule_starts_a_run(served):
    memory, address, _ = served
    memory.remember("The schedule skips a space with nothing new.")
    before = len(cycles(memory))
    deployment = ask_prefect("GET", f"{address}/api/deployments/name/sleep-all/scheduled").json()
    [schedule] = deployment["schedules"]
    assert schedule["schedule"]["interval"] == 12 * 3600
    # Twelve hours is too long to wait, so the same schedule is moved to fall due soon.
    soon = {"interval": 12 * 3600, "anchor_date": (datetime.now(UTC) + timedelta(seconds=5)).isoformat()}
    ask_prefect(
        "PATCH", f"{address}/api/deployments/{deployment['id']}/schedules/{schedule['id']}", json={"schedule": soon}
    )
    ask_prefect("POST", f"{address}/api/deployments/{deployment['id']}/schedule")

    def completed():
        wanted = {
            "deployments": {"id": {"any_": [deployment["id"]]}},
            "flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}},
        }
        return ask_prefect("POST", f"{address}/api/flow_runs/filter", json=wanted).json()

    assert eventually(completed)[0]["auto_scheduled"]
    assert len(cycles(memory)) == before + 1
