import runpy
import sys
from pathlib import Path

import pytest
from support import claimed, column

EXAMPLES = Path(__file__).parents[2] / "examples" / "awareness"


@pytest.mark.parametrize(
    ("example", "shown"),
    [
        ("text_agent.py", "Still open: ['Where did I leave the key?']"),
        ("several_teachers.py", "7 * 13: disputed, 91"),
        ("closing_the_loop.py", "suggests (untried): Run `make schedule` first."),
        ("replay_and_learning.py", "migrate usually follows a failure"),
    ],
)
def test_the_examples_run(example, shown, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [example])
    runpy.run_path(str(EXAMPLES / example))
    assert shown in capsys.readouterr().out


@pytest.mark.parametrize("command", [["ask", "Why?"], ["think"], ["self"], ["imagine"], ["teachers"]])
def test_each_command_works_on_an_empty_space(cli, command):
    assert cli(*command).output.strip() and cli(*command, "--json")


def test_the_flow_thinks_then_sleeps_when_asked_and_tells_prefect_only_counts(memory, home, prefect_url):
    from slowwave.flows.think import think

    memory.policy({"awareness.sleep_after": 2})
    memory.ingest(claimed("a", "01-05", "timezone", "CET"), claimed("b", "01-06", "timezone", "EST", "bo"))
    assert think(steps=3, home=str(home)) == {"sleep": 1, "inquire": 1, "rest": 1, "open_questions": 1}
    assert column(memory, "SELECT status FROM cycles") == ["completed"]
