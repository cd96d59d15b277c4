"""Copilot CLI 1.0.102, Cline 3.0.76 and Aider 0.86.2 wrote the files in `recorded`, for a scripted model.

Paths were replaced, system prompts cut to a sentence, and Copilot's rows of usage and tool lists emptied.
"""

import shutil
from pathlib import Path

import pytest
from readers.samples import calls, stored, words, write

from slowwave.hooks.clients import CLIENTS, existing_histories
from slowwave.model.kinds.evidence import ToolCall
from slowwave.text.shell import script_in

RECORDED = Path(__file__).with_name("recorded")
WORKED, FAILED = ("echo Warm", False), ("echo No fuse >&2; exit 3", True)


def commands(memory):
    bodies = map(ToolCall.of, stored(memory, "kind = 'tool_call'"))
    return [(script, body.failed) for body in bodies if (script := script_in(body.tool, body.arguments))]


def test_copilots_session_is_read_without_its_checkpoints(memory):
    assert memory.ingest(RECORDED / "copilot").formats == {"copilot": 1}
    assert words(memory) == ["Fire the kiln as @notes.txt says.", "Always use cone six."]
    assert commands(memory) == [WORKED, FAILED]
    assert set(calls(memory)) > {
        ("bash", "Warm", False),
        ("bash", "No fuse\nExit code 3", True),
        ("view", "Path does not exist", True),
    }
    assert "Find the cones." in words(memory, "agent")
    assert {tuple(item.context) for item in stored(memory)} == {("kiln",)}


def test_clines_sessions_give_each_command_and_only_what_was_typed(memory):
    report = memory.ingest(RECORDED / "cline")
    assert (report.formats, report.barren) == ({"cline-sessions": 3}, [])
    typed = [
        "Fire the kiln as [file: notes.txt] says.",
        "Fire the kiln.",
        "Always use cone six.",
        "Six, and never ten.",
    ]
    assert words(memory) == typed
    assert commands(memory) == [WORKED, FAILED] * 3
    assert {(tool, failed) for tool, _, failed in calls(memory)} >= {("read_files", True), ("editor", False)}
    assert {"It cannot be fired.", "Which cone?", "Find the cones."} <= set(words(memory, "agent"))
    assert {(*item.context, item.time_exact) for item in stored(memory)} == {("kiln", True)}


def test_aiders_history_gives_the_prompts_and_the_edit(memory):
    memory.ingest(RECORDED / "aider")
    assert words(memory) == ["Fire the kiln.", "Always use cone six.\nNever cone ten.", "Which cone?"]
    assert calls(memory) == [("edit", "Applied edit to notes.txt", False)]
    assert not any("Tokens" in text for text in words(memory, "tool"))


@pytest.mark.parametrize("moved", [False, True])
def test_setup_finds_them_where_their_clients_keep_them(tmp_path, monkeypatch, moved):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for variable in filter(None, (client.variable for client in CLIENTS)):
        monkeypatch.delenv(variable, raising=False)
    copilot, cline = (tmp_path / (name if moved else f".{name}") for name in ("copilot", "cline"))
    for variable, folder in (("COPILOT_HOME", copilot), ("CLINE_DIR", cline)):
        shutil.copytree(RECORDED / folder.name.lstrip("."), folder)
        if moved:
            monkeypatch.setenv(variable, str(folder))
    assert existing_histories() == [copilot / "session-state", cline / "data/sessions"]


def test_clines_settings_and_logs_are_not_read(memory, tmp_path):
    shutil.copytree(RECORDED / "cline", tmp_path / "mei/.cline")
    write(tmp_path / "mei/.cline/data/logs/hooks.txt", "I live in Oslo.")
    assert memory.ingest(tmp_path / "mei").formats == {"cline-sessions": 3}
