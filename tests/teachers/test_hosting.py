"""The agent that uses the memory takes the notes itself."""

import re

import pytest
from support import column, run_steps, said

from slowwave import Memory
from slowwave.knowledge.steps import consolidate
from slowwave.mcp import tools
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError

RULE = {"kind": "rule", "turn": 1, "quote": "Tests come first", "text": "Write the tests first."}
DECISION = {"kind": "decision", "turn": 1, "quote": "The barn it is", "text": "The shop moves to the barn."}
FACT = {"turn": 1, "quote": "I love rainy days", "text": "The owner loves rain."}


@pytest.fixture
def memory(memory):
    memory.ingest(
        said("a", "01-05", "Good morning.", "owner"),
        said("b", "02-05", "Tests come first here. The barn it is. I love rainy days.", "owner"),
    )
    run_steps(memory, "06-01", consolidate)
    return memory


def reject(studied):
    return {"op": "reject", "target": re.search(r"(?m)^(\w{6}) \(fact.*rainy", studied.document)[1]}


def test_an_agent_adds_notes_but_neither_speaks_for_a_person_nor_overturns_anything(memory, home):
    agent = Memory(home, token=memory.grant("bot", ["read", "observe"]).token)
    first = tools.study(agent)
    assert "Tests come first" in first.document and "You lack the maintain permission" in first.document
    second = tools.study(agent, first.part, [RULE, DECISION, FACT, reject(first), {**DECISION, "text": "It cost 900."}])
    assert (second.stored, len(second.refused)) == (2, 3) and "Good morning" in second.document
    assert sorted(column(memory, "SELECT reason FROM quarantine")) == sorted(second.refused)
    assert column(memory, "SELECT status FROM constraints WHERE text = 'Write the tests first.'") == ["nominated"]
    assert column(memory, "SELECT text FROM facts WHERE text LIKE '%rain%'") == ["owner: I love rainy days."]
    assert str(agent.study(second.part, [])) == "No conversation waits to be read."


def test_a_maintainers_notes_count_in_full_and_refresh_the_export(memory, home):
    first = memory.study()
    assert memory.study(first.part, [RULE, FACT, reject(first)]).refused == []
    assert column(memory, "SELECT text FROM facts WHERE text LIKE '%rain%'") == ["The owner loves rain."]
    assert "Write the tests first." in next(home.rglob("MEMORY.md")).read_text(encoding="utf-8")
    with pytest.raises(NotFoundError, match="no part that waits"):
        memory.study(first.part, [DECISION])


def test_bad_input_stores_nothing_and_the_part_still_waits(memory, home):
    part = memory.study().part
    with pytest.raises(BadInputError, match=r"notes\.1\.op"):
        memory.study(part, [RULE, {"op": "delete"}])
    with pytest.raises(BadInputError, match="both a part and its notes"):
        memory.study(part)
    with pytest.raises(NotAllowedError):
        Memory(home, token=memory.grant("bot", ["read"]).token).study(part, [RULE])
    assert memory.study().part == part
