"""What the gate lets a summary say."""

from datetime import UTC, datetime

import pytest
from support import noon, refused_by, said, snapshot_of

from slowwave.distill.grounds import faults
from slowwave.distill.summaries import new_version
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.periods import parse_period, weeks_of
from slowwave.model.times import parse_time

TEXTS = {
    "m": 'Cut p95 from 1,840 ms to **310** ms in 9f3c2ab77. Ana said "ship it on Monday".',
    "z": "冷啟動降到３秒，重試了十二次。他說「先別上線」。",
    "old": "Nothing.",
}
ITEMS = {
    id: Item(id=id, kind="message", origin="person", text=text, occurred_at=datetime(2025, 1, day, 14, 5, tzinfo=UTC))
    for (id, text), day in zip(TEXTS.items(), (6, 7, 5), strict=True)
}


def faults_in(text):
    return list(faults(text, "2025-W02", ITEMS, UTC, 3))


@pytest.mark.parametrize(
    "text",
    [
        "# Week 2 (2025-W02, 6–12 Jan)\n\n1. p95 fell from 1840 ms to 310ms. [#m]",
        "- On January 6, 2025 at 14:05, `9f3c2ab` landed [#m].",
        "- Ana: “Ship it … Monday.” It's Ana's call. [#m]",
        "- 1月7日冷啟動降到 3 秒，重試 12 次，「先別上線」 [#z]",
        "- Three seconds [#z], and 310 ms [#m]\n---\nRoutine: 3 checks [#m]",
    ],
)
def test_a_faithful_summary_passes(text):
    assert faults_in(text) == []


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("- Latency fell.", "cites nothing"),
        ("- Latency fell. [#nowhere]", '"nowhere", which does not exist'),
        ("- Nothing. [#old]", "dated 2025-01-05, outside 2025-W02"),
        ("- Fell to 31 ms. [#m]", "the number 31,"),
        ("- Fell to 840 ms. [#m]", "the number 840,"),
        ("- Fell to 310.5 ms. [#m]", "the number 310.5,"),
        ("- Fell to 310 ms. [#z]", "the number 310,"),
        ("- Fell in 9 steps. [#m]", "the number 9,"),
        ("- Fell in 6 steps. [#m]", "the number 6,"),
        ("- Fell in five steps. [#m]", "the number five,"),
        ("- 重試了五次 [#z]", "the number 五,"),
        ("- Fell on 9 Jan. [#m]", "the number 9,"),
        ("- Fell. [#m] By 75%.", "the number 75,"),
        ("## Down 75%", "the number 75,"),
        ("Routine: 400 checks [#m]", "the number 400,"),
        ("- Fixed in 9f3c2ac. [#m]", "the hash 9f3c2ac,"),
        ("- Fixed in commit deadbeef. [#m]", "the hash deadbeef,"),
        ('- Ana said "ship it on Friday". [#m]', 'quotes "ship it on Friday"'),
        ("- Ana said 'hold it'. [#m]", 'quotes "hold it"'),
        ("> hold it until Friday [#m]", 'quotes "hold it until Friday"'),
        ("- 他說「馬上上線」 [#z]", 'quotes "馬上上線"'),
    ],
)
def test_an_unfounded_line_is_named(line, fault):
    [(number, said)] = faults_in(f"- Latency fell. [#m]\n\n{line}")
    assert number == 3 and fault in said


@pytest.mark.parametrize("text", ["", "## Only a heading", "---"])
def test_a_summary_with_no_statement_is_refused(text):
    assert "cites nothing" in faults_in(text)[0][1]


def test_the_gate_itself_refuses_what_any_step_proposes(memory):
    memory.ingest(said("m", "01-06", "Latency fell to 310 ms."), said("n", "06-01", "Today."))
    with snapshot_of(memory, "06-01") as snapshot:
        invented = new_version(snapshot, "2025-W02", "- Latency fell to 120 ms. [#m]", ["m"], "judged")
        early = new_version(snapshot, "2025-W22", "- Today. [#n]", ["n"], "judged")
    rootless = Item(id="lesson-a-v1", kind="lesson", occurred_at=parse_time(noon("01-06")), text="x", needs_any=["m"])
    assert refused_by(memory, items=[invented, early, rootless]) == {
        "summaries_agree_with_their_sources",
        "summaries_cover_a_finished_period",
        "lessons_have_roots_and_a_reason",
    }


def test_periods_are_iso_weeks_and_months():
    assert parse_period("2026w4") == "2026-W04"
    assert weeks_of("2027-01")[0] == "2026-W53"
    for wrong in ("2025-W53", "2025-13", "April", "0000-01"):
        with pytest.raises(BadInputError):
            parse_period(wrong)
