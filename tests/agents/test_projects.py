import shutil
from contextlib import chdir
from itertools import count

import pytest
from support import run_steps, snapshot_of, space_of, write_lines

from slowwave import SlowwaveError
from slowwave.hooks.entry import serve
from slowwave.readers.project import project_of, remote_name


@pytest.fixture
def worked(memory, tmp_path):
    minutes = count(10)

    def ingest(folder, text, pushed_to=None):
        time = f"2025-01-06T10:{next(minutes)}:00Z"
        place = {"sessionId": text, "cwd": str(folder), "gitBranch": "main", "timestamp": time}
        turns = [("user", text)]
        if pushed_to:
            result = f"To {pushed_to}\n   1a2b..3c4d  main -> main"
            turns += [
                ("assistant", [{"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "git push"}}]),
                ("user", [{"type": "tool_result", "tool_use_id": "c", "content": result}]),
            ]
        rows = [{"type": role, "message": {"role": role, "content": content}, **place} for role, content in turns]
        memory.ingest(write_lines(tmp_path / f"{text}.jsonl", rows))

    return ingest


def pools(memory):
    return {project.name: project.names for project in memory.projects().projects}


def test_namesakes_stay_apart_and_a_renamed_or_cloned_repository_stays_one(memory, worked, repository, tmp_path):
    def known_in(folder):
        with chdir(folder):
            return {item.text for item in memory.recall("kiln").items}

    first, second = repository("a/api", "git@example.com:a/api.git"), repository("b/api")
    worked(first, "Gas kiln")
    assert known_in(second) == set()
    worked(second / "src", "Wood kiln")
    assert known_in(repository("copy", "https://mei:secret@example.com/a/api")) == {"Gas kiln"}
    assert known_in(shutil.move(second, tmp_path / "billing")) == {"Wood kiln"}
    assert pools(memory) == {"api": ["api"], "b/api": ["b/api"]}


def test_deleted_worktrees_are_pooled_by_what_they_showed_and_the_owner_has_the_last_word(memory, worked):
    worked("/srv/shop", "One", "example.com:mei/shop.git")
    worked("/srv/shop/docs", "Two")
    worked("/srv/trees/shop/oslo", "Three", "https://example.com/mei/shop")
    worked("/srv/trees/shop/lima", "Four")
    worked("/srv/blog", "Five")
    assert pools(memory) == {"shop": ["lima", "oslo", "shop"], "blog": ["blog"]}
    memory.split_project("lima")
    memory.merge_projects("lima", "blog")
    assert pools(memory) == {"shop": ["oslo", "shop"], "blog": ["blog", "lima"]}
    with pytest.raises(SlowwaveError, match="no project"):
        memory.merge_projects("blog", "shpo")


def test_a_rule_said_in_a_worktree_replaces_its_projects_and_no_namesakes(memory, worked):
    worked("/srv/a/api", "Always use npm.", "example.com:a/api")
    worked("/srv/b/api", "Always use yarn.", "example.com:b/api")
    worked("/srv/oslo", "From now on, always use pnpm.", "example.com:a/api")
    run_steps(memory, "01-07", "consolidate")
    first, second = (memory.wake(context=[name]).text.partition("\n\n")[0] for name in ("api", "b/api"))
    assert "pnpm" in first and "use npm" not in first and "yarn" in second


def test_a_codex_hook_captures_the_place_and_the_exit_status_under_the_old_digest(memory, tmp_path):
    ended = {"type": "CommandExecution", "id": "exec-c", "exit_code": 2}
    rows = [
        ("session_meta", {"id": "s", "cwd": "/srv/shop", "git": {"branch": "fix"}}),
        ("response_item", {"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": "make"}),
        ("event_msg", {"type": "item_completed", "item": ended}),
        ("response_item", {"type": "custom_tool_call_output", "call_id": "c", "output": "7 of 9"}),
    ]
    path = write_lines(tmp_path / "r.jsonl", [{"type": kind, "payload": payload} for kind, payload in rows])
    serve(space_of(memory), "Stop", {"session_id": "s", "transcript_path": str(path)})
    [call] = snapshot_of(memory).of_kind("tool_call")
    assert (call.body.pop("folder"), call.body.pop("branch"), call.body["failed"]) == ("/srv/shop", "fix", True)
    assert call.content_hash() == call.digest


def test_notes_and_other_agents_sessions_name_their_project(memory, repository, tmp_path):
    (bank := repository("shop") / "memory-bank").mkdir()
    (bank / "tech.md").write_text("The database is small.")
    (tmp_path / "kiln.md").write_text('---\nproject: "[[work/shop|Shop]]"\n---\nThe kiln is cold.')
    said = {"type": "message", "message": {"role": "user", "content": "Hello"}}
    droid = write_lines(tmp_path / "droid.jsonl", [{"type": "session_start", "cwd": str(bank.parent)}, said])
    memory.ingest(bank, tmp_path / "kiln.md", droid)
    assert [(project.name, project.events) for project in memory.projects().projects] == [("shop", 3)]


def test_a_scratch_folder_is_no_project_and_a_remote_keeps_no_password():
    scratch = ("/tmp", "/tmp/tmp.x81", "/Users/mei/Downloads", "/Users/mei/Documents/Codex/2026-03-02/hello")
    assert {project_of(folder) for folder in scratch} == {None}
    assert remote_name("ssh://mei:p@ss@Example.com:22/a/b.git") == "example.com/a/b"
