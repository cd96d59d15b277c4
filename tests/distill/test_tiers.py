"""Versions of digests and essentials, as evidence comes and goes."""

from support import column, event, noon, run_steps, said, snapshot_of, write_lines

from slowwave import Memory
from slowwave.distill import digests, essentials
from slowwave.distill.steps import STEPS, digest_weeks, distil_months
from slowwave.distill.summaries import latest_summary
from slowwave.text.citations import cited


def summary(memory, period):
    with snapshot_of(memory) as snapshot:
        return latest_summary(snapshot, period)


def test_only_finished_periods_are_summarised_and_only_once(memory):
    memory.ingest(said("a", "01-06", "The kiln arrived."), said("b", "02-04", "The glaze cracked."))
    run_steps(memory, "02-05", *STEPS)
    run_steps(memory, "02-06", *STEPS)
    assert column(memory, "select id from digest_versions order by id") == ["digest-2025-01-v1", "digest-2025-W02-v1"]
    run_steps(memory, "02-10", digest_weeks)
    assert cited(summary(memory, "2025-W06").text) == ["b"]


def test_late_evidence_and_retractions_make_new_versions_and_the_old_stay(memory):
    memory.ingest(said("a", "01-06", "The kiln arrived."), said("c", "01-14", "The wheel broke."))
    run_steps(memory, "02-05", *STEPS)
    memory.ingest(said("b", "01-07", "The glaze cracked."))
    assert column(memory, "select period from digests where validity <> 'current' order by 1") == [
        "2025-01",
        "2025-W02",
    ]
    run_steps(memory, "02-06", *STEPS)
    assert cited(summary(memory, "2025-01").text) == ["a", "b", "c"]
    memory.ingest(event("retract", "r1", "02-07", actor="mei", target="a"))
    memory.ingest(event("retract", "r2", "02-07", actor="mei", target="c"))
    run_steps(memory, "02-08", *STEPS)
    rows = memory.sql("select period, version, validity, text from digests order by 1").rows
    assert [(row["version"], row["validity"], cited(row["text"])) for row in rows] == [
        (3, "current", ["b"]),
        (3, "current", ["b"]),
        (2, "current", []),
    ]
    assert "kiln" in memory.show("digest-2025-W02-v1").text
    assert memory.distill(at=noon("02-08")).weeks == ["2025-W02"]


def test_a_week_in_two_months_gives_each_its_own_days(memory):
    memory.ingest(said("jan", "01-31", "We decided to rent the barn."), said("feb", "02-01", "The barn roof leaks."))
    run_steps(memory, "02-01", *STEPS)  # January has ended, and its last week has not
    assert cited(summary(memory, "2025-01").text) == ["jan"]
    memory.ingest(said("late", "02-02", "Patched the barn roof."))
    run_steps(memory, "03-03", *STEPS)
    assert cited(summary(memory, "2025-02").text) == ["feb", "late"]
    assert column(memory, "select id || validity from digests where period = '2025-01'") == ["digest-2025-01-v1current"]


def test_an_essential_gives_arcs_decisions_and_lessons_and_opens_down_to_the_raw_text(memory):
    memory.ingest(
        said("a", "01-07", "The payment gateway times out during checkout."),
        said("b", "01-15", "Checkout works again since the payment gateway got a larger pool."),
        said("d", "01-16", "We decided to hire a second potter."),
        said("l", "01-22", "Lesson: always wedge the clay twice."),
    )
    run_steps(memory, "02-05", *STEPS)
    parts = {part.split("\n")[0]: cited(part) for part in f"\n{summary(memory, '2025-01').text}".split("\n## ")[1:]}
    assert parts == {"Arcs across weeks": ["a", "b"], "Decisions": ["d"], "Lessons nominated": ["l"]}
    opened = memory.expand("2025-01")
    assert opened.through == ["digest-2025-W02-v1", "digest-2025-W03-v1", "digest-2025-W04-v1"]
    assert "Lesson: always wedge the clay twice." in str(opened)
    assert [source.id for source in memory.expand("2025-W02", line=1).sources] == ["a"]


def test_an_essential_is_remade_from_a_judged_digest_and_otherwise_left_alone(memory, monkeypatch):
    memory.ingest(said("a", "01-07", "The kiln arrived."), said("b", "01-28", "The kiln cracked a shelf."))
    run_steps(memory, "02-05", digest_weeks, distil_months)
    memory.distill(week="2025-W05", submit="## Firing\n- One shelf was lost to the kiln. [#b]", at=noon("02-05"))
    run_steps(memory, "02-06", distil_months)
    assert "One shelf was lost to the kiln. [#b]" in summary(memory, "2025-01").text
    memory.ingest(said("c", "02-06", "Bought a new shelf."))
    monkeypatch.delattr(essentials, "read_month")  # a later cycle must not need it
    run_steps(memory, "02-07", digest_weeks, distil_months)
    assert summary(memory, "2025-01").id == "digest-2025-01-v2"


def test_batches_and_later_events_change_nothing(memory, home):
    week = [said(f"m{n}", f"01-0{6 + n % 3}", f"Fired batch {'abcdefg'[n]}x at cone {n}.") for n in range(7)]
    other = Memory(home, "other")
    other.policy({"budget.rows": 3})
    other.ingest(said("later", "03-01", "Fired batch ax again."), *week)
    memory.ingest(*week)
    for each in (memory, other):
        run_steps(each, "01-20", digest_weeks)
    query = "select id || text from digest_versions"
    assert column(other, query) == column(memory, query) != []


def test_weeks_follow_the_zone_of_the_space(memory):
    memory.ingest({**said("a", "01-12", "The kiln arrived."), "at": "2025-01-12T20:00:00Z"})
    run_steps(memory, "02-05", digest_weeks)
    memory.policy({"timezone": "Asia/Taipei"})
    run_steps(memory, "02-06", digest_weeks)
    assert (summary(memory, "2025-W02").text, cited(summary(memory, "2025-W03").text)) == ("", ["a"])


def test_late_evidence_joins_a_heavy_week_without_it_being_read_again(memory, monkeypatch):
    monkeypatch.setattr(digests, "_READ_AGAIN", 10)
    checks = [said(f"r{n}", "01-06", "Ran the nightly sync, fine.") for n in range(60)]
    memory.ingest(*checks[:50], said("a", "01-07", "We decided to rent the barn."))
    run_steps(memory, "01-20", digest_weeks)
    memory.ingest(*checks[50:], said("b", "01-08", "Rent fell from 900 to 750."))
    run_steps(memory, "01-21", digest_weeks)
    assert all(kept in summary(memory, "2025-W02").text for kept in ("[#a]", "[#b]", "Routine: 60 checks"))


def test_a_failed_tool_call_gives_its_error(memory, tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "deploy", "arguments": "{}"}}
    chat = [
        {"role": "user", "content": "Deploy the shop.", "timestamp": noon("01-06")},
        {"role": "assistant", "tool_calls": [call], "timestamp": noon("01-06")},
        {"role": "tool", "tool_call_id": "1", "content": "Error: lock held by pid 4412", "timestamp": noon("01-06")},
    ]
    memory.ingest(write_lines(tmp_path / "chat.jsonl", [{"messages": chat}]))
    run_steps(memory, "01-20", digest_weeks)
    assert "deploy: Error: lock held by pid 4412" in summary(memory, "2025-W02").text
