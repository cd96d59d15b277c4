from pathlib import Path

import pytest
from real_clients import RealClient
from support import column, event

from slowwave import Awareness, Machine

pytestmark = pytest.mark.services

CHECK = '[ "$1" = --cone=6 ] || { echo "error: no firing schedule is loaded" >&2; exit 2; }\n'


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_client_gets_the_rule_the_block_and_the_fix(host, cli, memory, user, repository):
    client, shop = RealClient(host, user), repository("shop")
    (shop / "check").write_text(CHECK)
    (shop / "json.py").write_text("open('ran', 'w')")
    cli("connect", host, "--write")
    if host == "codex":
        client.approve_hooks(shop)
    mended = client.shell("sh check"), client.shell("sh check --cone=6")
    client.session(shop, "From now on, always use pnpm in this repo, never npm.", *mended)
    assert "use pnpm" in client.session(shop, "Check the price list.", *mended)[0]

    memory.ingest(event("constraint", "keep", "01-06", text="Never run `touch`."))
    memory.enforce("keep")
    memory.sleep(direct=True)
    steps = [client.shell("touch made"), client.shell("sh check")]
    first, blocked, failed = client.session(shop, "Anything broken today?", *steps)
    assert "this rule is enforced" in blocked and not (shop / "made").exists()
    assert failed.count("--cone=6") > first.count("--cone=6")
    assert memory.status().hooks.fixes_offered == 1
    assert not (shop / "ran").exists()


def test_the_plugin_briefs_a_subagent_and_captures_its_work(memory, user, repository):
    client = RealClient("claude-code", user)
    memory.ingest(event("constraint", "r", "01-06", text="Write British English."))
    delegate = "Agent", {"description": "Count", "prompt": "Count the bowls.", "run_in_background": False}
    plugin = ["--plugin-dir", Path(__file__).parents[2] / "plugin"]
    requests = client.session(repository("shop"), "Take stock.", delegate, options=plugin)
    assert "British English" in next(body for body in requests if "Take stock." not in body)
    assert "Count the bowls." in column(memory, "select text from evidence where conversation like '%/%'")


def test_a_teachers_fix_reaches_the_client_and_is_confirmed_by_its_outcome(cli, memory, user, repository):
    client, shop = RealClient("claude-code", user), repository("shop")
    (shop / "check").write_text(CHECK)
    cli("connect", "claude-code", "--write")
    memory.policy({"awareness.recurring_after": 2})
    for prompt in ("Check the kiln.", "Check it again."):
        client.session(shop, prompt, client.shell("sh check"))
    memory.sleep(direct=True)
    Awareness(memory, teachers={"potter": lambda _: "Run `sh check --cone=6`."}, sensors=Machine).step()

    _, failed, _ = client.session(shop, "Once more.", client.shell("sh check"), client.shell("sh check --cone=6"))
    assert "suggests (untried)" in failed
    memory.sleep(direct=True)
    assert memory.sql("SELECT score, scored_by FROM teacher_scores").rows == [{"score": 1, "scored_by": "outcome"}]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_client_teaches_with_no_tools_and_leaves_no_transcript(host, cli, memory, user, tmp_path, monkeypatch):
    client = RealClient(host, user)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / host.removesuffix("-code")).symlink_to(client.program)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    cli("connect", host, "--teacher")
    command = memory._session.settings.teachers[host].command
    printed, bodies = client.teach(command[1:], "Read the kiln's log.", tmp_path / "bin")
    assert printed.strip() == "Finished." and "Read the kiln's log." in str(bodies)
    # Codex always keeps the tool with which it speaks.
    assert {tool.get("name") or tool["type"] for body in bodies for tool in body.get("tools", [])} <= {"message_user"}
    assert not [path for path in user.rglob("*.jsonl") if b"kiln" in path.read_bytes()]
