import re

import pytest
from support import a_month, claimed, event, noon, said, sleep

from slowwave import Memory
from slowwave.recall.layout import Section, fit


@pytest.fixture(scope="module")
def slept(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("wake"))
    memory.ingest([*a_month(), event("constraint", "rule", "01-02", text="Never fire on Fridays.")])
    memory.ingest([event("commitment", "soon", "01-20", text="Order cones", due_at=noon("02-06"))])
    sleep(memory, "02-01")
    memory.ingest(
        [
            said("new", "02-02", "The new shelves have arrived from Stoke."),
            claimed("uses", "02-02", "uses", "porcelain"),
            event("retract", "undo", "02-02", actor="mei", target="m4"),
        ]
    )
    return memory


def part(briefing, title):
    return next(block for block in briefing.text.split("\n\n") if block.startswith(title))


def test_the_briefing_holds_what_needs_attention(slept):
    briefing = slept.wake(at=noon("02-03"))
    assert (briefing.overdue, briefing.fired, briefing.complete) == (["p1"], ["w1"], True)
    assert [(c.subject, c.predicate) for c in briefing.contested] == [("studio", "timezone")]
    cited = {
        "Standing rules": "rule",
        "Overdue": "p1",
        "Fired watches": "w1",
        "Due within": "soon",
    }
    for title, id in cited.items():
        assert f"[#{id}]" in part(briefing, title)
    assert "distill --check" in briefing.text
    assert "distill --check" not in slept.wake(at=noon("02-03"), context=["shop"]).text


def test_a_rule_stands_in_the_briefing_once_before_any_cycle(memory):
    memory.remember("Never deploy on Fridays.")
    briefing = memory.wake()
    assert "Never deploy on Fridays." in part(briefing, "Standing rules") and briefing.text.count("Fridays") == 1


def test_it_says_what_changed_since_the_working_state(slept):
    briefing = slept.wake(at=noon("02-03"))
    changed = part(briefing, "Since the last sleep")
    assert all(text in changed for text in ("shelves have arrived", "porcelain (accepted)"))
    assert re.search(r"The message from \w+ of 2025-\d\d-\d\d was retracted; do not rely on it. \[#m4\]", changed)
    assert "I moved to Leuven" not in briefing.text
    assert "Since the last sleep" not in slept.wake(at=noon("02-01")).text


@pytest.mark.parametrize("budget", [1, 40, 200, 500])
def test_the_text_fits_the_budget_and_the_lists_stay_whole(slept, budget):
    briefing = slept.wake(budget=budget, at=noon("02-03"))
    assert 0 < len(briefing.text) <= budget
    assert (briefing.complete, briefing.overdue, briefing.fired) == (False, ["p1"], ["w1"])


def test_a_small_budget_goes_to_what_matters_most(slept):
    assert "Never fire on Fridays." in slept.wake(budget=100, at=noon("02-03")).text


def test_a_digest_is_recalled_by_the_days_that_it_covers(slept):
    found = slept.recall("What happened on 16 January 2025?", kinds=["digest"]).items
    periods = {("digest-2025-W03-v1", "2025-01-13"), ("digest-2025-01-v1", "2025-01-01")}
    assert (found[0].id, str(found[0])[:10]) in periods


def test_a_long_section_starves_no_other():
    text, complete = fit([Section("Many", [f"line {n}" for n in range(500)]), Section("Few", ["the one"])], 120)
    assert ("the one" in text, "more" in text, complete) == (True, True, False)


def test_other_projects_stay_out_of_the_briefing(memory):
    for name in ("shop", "blog"):
        promise = event("commitment", name, "01-05", text=f"Ship the {name}", due_at=noon("01-06"), context=[name])
        memory.ingest([promise, said(f"m-{name}", "01-05", f"Work on the {name}.", context=[name])])
    briefing = memory.wake(context=["shop"])
    assert (briefing.overdue, "blog" in briefing.text, "Work on the shop" in briefing.text) == (["shop"], False, True)


def test_promises_overdue_on_import_are_one_line(memory):
    memory.ingest([event("commitment", f"p{n}", "01-05", text=f"Task {n}", due_at=noon("01-06")) for n in range(9)])
    briefing = memory.wake()
    assert (len(briefing.overdue), "9 were overdue when imported" in briefing.text) == (9, True)


def test_it_warns_when_cycles_have_stopped(memory):
    memory.remember("Waiting for a cycle.")
    briefing = memory.wake(at="2100-01-01")
    assert "stopped" in briefing.warnings[0]
    assert briefing.text.startswith("Warnings:")
