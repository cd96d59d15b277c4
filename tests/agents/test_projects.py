import shutil
from contextlib import chdir

import pytest
from support import write_lines

from slowwave import SlowwaveError
from slowwave.readers.project import project_of, remote_name


@pytest.fixture
def worked(memory, tmp_path):
    def ingest(folder, text, pushed_to=None):
        place = {"sessionId": text, "cwd": str(folder), "gitBranch": "main", "timestamp": "2025-01-06T10:00:00Z"}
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


def test_a_scratch_folder_is_no_project_and_a_remote_keeps_no_password():
    scratch = ("/tmp", "/tmp/tmp.x81", "/Users/mei/Downloads", "/Users/mei/Documents/Codex/2026-03-02/hello")
    assert {project_of(folder) for folder in scratch} == {None}
    assert remote_name("ssh://mei:p@ss@Example.com:22/a/b.git") == "example.com/a/b"
