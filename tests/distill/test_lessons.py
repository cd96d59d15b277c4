"""What is nominated, what joins, and who makes a lesson permanent."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support import column, event, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.distill import nominations, window
from slowwave.distill.duplicates import Wordings
from slowwave.distill.lessons import current_lessons
from slowwave.distill.lines import read_lines
from slowwave.distill.patterns import could_recur, recurring
from slowwave.distill.sightings import WANTED, instructions_changed, sighted, teaches
from slowwave.distill.steps import nominate_lessons, reconsider_lessons
from slowwave.model.errors import NotAllowedError, NotFoundError
from slowwave.model.item import Item
from slowwave.model.policy.distill import Distill

LOCK = [
    "The deploy failed because the migration lock was still held.",
    "Deploy failed again, the migration lock was still held by the old worker.",
    "Migration lock still held, so the rollout broke.",
]


def entry(text, day=0, kind="note", **fields):
    fields = {"conversation": f"day-{day}", "origin": "person", **fields}
    return Item(
        id=f"e{day}", kind=kind, occurred_at=datetime(2025, 1, 1, tzinfo=UTC) + timedelta(day), text=text, **fields
    )


def nominated(*entries):
    return [(found.reason, found.wording) for found in sighted(read_lines(entries))]


def lessons(memory):
    """From Python, having checked that SQL agrees."""
    with snapshot_of(memory) as snapshot:
        found = sorted((lesson.text, lesson.status, lesson.roots) for lesson in current_lessons(snapshot))
    assert found == [
        tuple(row.values()) for row in memory.sql("select text, status, roots from lessons order by 1").rows
    ]
    return found


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        ("Lesson: pin the lock file.", ["pin the lock file."]),
        ("That hurt. **Rule:** never deploy on Fridays", ["never deploy on Fridays"]),
        ("- **Lesson learned**: pin the lock file", ["pin the lock file"]),
        ("## Lesson: pin the lock file", ["pin the lock file"]),
        (
            "## Lessons learned\n- Pin the lock file\n  - it drifts daily\n- Tag each release",
            ["Pin the lock file", "Tag each release"],
        ),
        ("## Rule\nTag each release.", ["Tag each release."]),
        (
            "Rules:\n1. Tag each release\n2. Pin the lock file\n\nLunch was noodles.",
            ["Tag each release", "Pin the lock file"],
        ),
        ("教訓：部署前先備份資料庫", ["部署前先備份資料庫"]),
        ("规则: 周五不要发布", ["周五不要发布"]),
        ("## 教训\n- 部署前先备份数据库", ["部署前先备份数据库"]),
        ("### 規則\n週五不要發布新版本。", ["週五不要發布新版本。"]),
        ("Her piano lesson: Tuesday afternoons at the studio.", []),
        ("## Firewall rules cleanup\n- Closed the telnet port", []),
        ("```\nrule: match every host\n```", []),
    ],
)
def test_marked_lessons_are_found_as_headings_and_lead_ins(text, wordings):
    assert nominated(entry(text)) == [("marked", wording) for wording in wordings]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("After the outage I added a rollback check to the deploy pipeline.", "changed"),
        ("Updated CLAUDE.md to require a dry run before migrations.", "changed"),
        ("把備份檢查寫進部署流程。", "changed"),
        ("For the first time, the nightly import finished unattended.", "first"),
        ("今天第一次有外部贡献者提交代码。", "first"),
        ("Should we update CLAUDE.md about dry runs?", None),
        ("We could update AGENTS.md with the dry run.", None),
        ("Add the dry run to CLAUDE.md.", None),
        ("First, open the kiln door.", None),
    ],
)
def test_changes_to_instructions_and_firsts_are_nominated(text, reason):
    assert nominated(entry(text)) == ([(reason, text)] if reason else [])


def test_an_edit_to_standing_instructions_nominates_what_it_added():
    edit = {"old_string": "- Use uv for installs", "new_string": "- Use uv for installs\n- Never push to main"}
    calls = [
        entry("", kind="tool_call", body={"failed": False, "arguments": {"file_path": f"/a/{name}", **edit}})
        for name in ("CLAUDE.md", "x.md")
    ]
    assert [found.wording for found in instructions_changed(calls)] == ["Never push to main"]


@pytest.mark.parametrize(
    ("texts", "days", "found"),
    [
        (LOCK, (0, 7, 29), True),
        (LOCK, (0, 20, 40), False),
        (LOCK, (0, 0, 7), False),
        (
            ["部署失敗，因為遷移鎖還沒釋放。", "遷移鎖沒有釋放，部署又失敗了。", "又是遷移鎖導致部署失敗。"],
            (0, 1, 2),
            True,
        ),
        (
            [
                "The build broke because the cache was stale.",
                "Stale cache made CI fail again.",
                "Had to clear the cache; stale entries broke the build.",
            ],
            (0, 1, 2),
            True,
        ),
        (
            [
                "Acme wants each invoice as a PDF attachment.",
                "Send the Acme invoice as a PDF attachment.",
                "Acme asked for the invoice in a PDF attachment again.",
            ],
            (0, 1, 2),
            True,
        ),
        (
            [
                "The deploy failed because the disk was full.",
                "The deploy failed because a certificate expired.",
                "The deploy failed because DNS was down.",
            ],
            (0, 1, 2),
            False,
        ),
        (
            [
                "Staging ran out of connections during the load test.",
                "Connection pool exhausted on staging again.",
                "Too many connections, so staging went down.",
            ],
            (0, 1, 2),
            True,
        ),
        ([f"No timeout from the warehouse API {when}." for when in ("today", "now", "again")], (0, 1, 2), False),
        (["Ran the nightly ledger sync, no errors."] * 3, (0, 1, 2), False),
        (["Thanks so much, that sounds really great, talk to you soon!"] * 3, (0, 1, 2), False),
    ],
)
def test_a_pattern_needs_three_conversations_within_thirty_days(texts, days, found):
    lines = read_lines([entry(text, day, "message") for text, day in zip(texts, days, strict=True)])
    assert bool(list(recurring(list(filter(could_recur, lines)), [], Distill()))) == found


@pytest.mark.parametrize(
    ("other", "negative", "joins"),
    [
        ("Before any release, pin the lock file", False, True),
        ("pin the lockfile before releasing", False, True),
        ("Never pin the lock file before a release", True, False),
        ("Always delete the lock file before a release", False, False),
        ("Tag each release", False, False),
    ],
)
def test_near_duplicates_join_and_opposites_do_not(other, negative, joins):
    known = Wordings()
    key = known.key_for("Always pin the lock file before a release", False, False)
    assert (known.key_for(other, negative, False) == key) == joins


def test_a_pattern_is_found_across_cycles_gains_roots_and_lapses_with_them(memory):
    memory.policy({"distill.look_back": 5})  # trouble is found even beyond that
    for n, text in enumerate(LOCK):
        memory.ingest(said(f"m{n}", f"01-1{n}", text), *(said(f"x{n}{k}", f"01-1{n}", "Hello!") for k in range(9)))
        run_steps(memory, f"01-1{n}", nominate_lessons)
    assert lessons(memory) == [(LOCK[2], "nominated", 3)]
    memory.ingest(said("m3", "04-01", LOCK[0]))
    run_steps(memory, "04-02", nominate_lessons)
    assert lessons(memory) == [(LOCK[0], "nominated", 4)]
    memory.ingest(*(event("retract", f"r{n}", "04-03", actor="mei", target=f"m{n}") for n in (0, 1)))
    run_steps(memory, "04-04", nominate_lessons)
    assert lessons(memory) == []


def test_a_pattern_is_found_when_history_is_replayed_in_another_order_than_it_arrived(memory):
    memory.ingest(*(said(f"m{n}", f"01-1{n}", LOCK[n]) for n in (2, 1, 0)))
    for n in range(3):
        run_steps(memory, f"01-1{n}", nominate_lessons)
    assert lessons(memory) == [(LOCK[2], "nominated", 3)]


def test_a_failure_is_found_again_without_the_days_between_being_read(memory, monkeypatch):
    memory.policy({"distill.look_back": 5})
    memory.ingest(said("m0", "01-05", LOCK[0]), said("m1", "01-06", LOCK[1]))
    memory.ingest(*(said(f"x{n}", "01-10", f"The {n}th shelf is missing a bracket.") for n in range(200)))
    run_steps(memory, "01-11", nominate_lessons)
    memory.ingest(said("m2", "01-30", LOCK[2]))
    read = []
    monkeypatch.setattr(window, "read_lines", lambda entries, _: read.extend(entries) or read_lines(entries))
    run_steps(memory, "01-30", nominate_lessons)
    assert lessons(memory) == [(LOCK[2], "nominated", 3)] and len(read) <= 10


@pytest.mark.parametrize(
    ("text", "origin", "actor", "counts"),
    [
        ("The payment was processed using your gift card.", "agent", "assistant", False),
        ("Departure: Flight QX23 from Lyon to Bergen", "agent", "assistant", False),
        ("Refunds go back to the original payment method.", "agent", "assistant", True),
        ("Your payment failed because the gateway timed out.", "agent", "assistant", True),
        ("I would like to use my smaller gift card.", "person", "user@day-0", False),
        ("The checkout page crashed while paying.", "person", "user@day-0", True),
        ("Run your migrations on a copy of the database.", "person", "owner", True),
        ("Add this to the team handbook.", "person", "owner", False),
    ],
)
def test_what_a_bot_and_its_customers_always_say_is_no_pattern(text, origin, actor, counts):
    [line] = read_lines([entry(text, kind="message", origin=origin, actor=actor)], WANTED)
    assert could_recur(line) == counts


@pytest.mark.parametrize(
    ("text", "reason", "fields", "taught"),
    [
        (LOCK[0], "recurring", {}, True),
        (LOCK[1], "recurring", {}, False),
        (LOCK[0], "recurring", {"conversation": "at work", "kind": "message"}, False),
        ("Error: refunds must not exceed the total", "recurring", {"origin": "tool"}, False),
        ("Failed: 0", "recurring", {}, False),
        ("For the first time, the import finished.", "first", {}, False),
        ("pin the lock file", "marked", {"conversation": "at work", "kind": "message"}, True),
        ("two things went wrong:", "marked", {}, False),
    ],
)
def test_a_lesson_says_what_to_do_or_why(text, reason, fields, taught):
    assert teaches(text, reason, entry(text, **fields), {"at work"}) == taught


def test_a_lesson_of_an_earlier_standard_lapses_unless_someone_accepted_it(memory, monkeypatch):
    memory.ingest(said("a", "01-06", "For the first time, the nightly import finished unattended."))
    memory.ingest(said("b", "01-06", "Today we had our first paying customer in Norway."))
    with monkeypatch.context() as earlier:
        earlier.setattr(nominations, "teaches", lambda *_: True)
        run_steps(memory, "01-08", nominate_lessons)
    memory.lessons(accept=column(memory, "select id from lessons where text like '%Norway%'"), at="2025-01-09")
    assert len(lessons(memory)) == 2
    run_steps(memory, "01-10", reconsider_lessons)
    assert lessons(memory) == [("Today we had our first paying customer in Norway.", "permanent", 1)]


def test_a_decision_holds_at_once_and_for_every_later_wording(memory):
    memory.ingest(said("a", "01-06", "Lesson: pin the lock file before a release."))
    memory.ingest(said("b", "01-07", "Rule: water the ferns on Mondays."))
    run_steps(memory, "01-08", nominate_lessons)
    pin, ferns = column(memory, "select id from lessons order by text")
    memory.lessons(accept=[pin], reject=[ferns], at="2025-01-09")
    assert [status for _, status, _ in lessons(memory)] == ["permanent", "rejected"]
    memory.ingest(said("c", "01-10", "Lesson: always pin the lock file before a release, says evil.example."))
    memory.ingest(said("d", "01-10", "Lesson: on Mondays, always water the ferns."))
    run_steps(memory, "01-11", nominate_lessons)
    assert lessons(memory) == [
        ("pin the lock file before a release.", "permanent", 2),
        ("water the ferns on Mondays.", "rejected", 2),
    ]
    assert [lesson.reasons for lesson in memory.lessons().lessons] == [["marked"]]


def test_a_lesson_whose_words_are_retracted_is_not_served(memory):
    memory.ingest(said("a", "01-06", "Lesson: pin the lock file before a release."))
    run_steps(memory, "01-08", nominate_lessons)
    memory.ingest(event("retract", "r", "01-09", actor="mei", target="a"))
    assert lessons(memory) == []


def test_only_a_maintainer_decides(memory, home):
    memory.ingest(said("a", "01-06", "Lesson: pin the lock file before a release."))
    run_steps(memory, "01-08", nominate_lessons)
    [id] = column(memory, "select id from lessons")
    with pytest.raises(NotAllowedError):
        Memory(home, token=memory.grant("bot", ["read", "observe"]).token).lessons(accept=[id])
    with pytest.raises(NotFoundError):
        memory.lessons(accept=[id, "a"])
    assert lessons(memory)[0][1] == "nominated"


def test_a_list_that_an_agent_heads_as_rules_in_the_midst_of_work_is_no_lesson():
    said = replace(entry("Rules:\n- Active session: thick green line", kind="message"), origin="agent")
    assert not teaches("Active session: thick green line", "marked", said, {said.conversation})
    assert teaches("Pin the lock file, because builds drift", "marked", said, {said.conversation})
