import json
import re
import stat
import sys
from datetime import UTC
from pathlib import Path

import pytest
from fake_teacher import Raw, add_settings, fake_teacher
from support import column, noon, run_steps, said

from slowwave.distill.grounds import unfounded
from slowwave.knowledge.steps import consolidate
from slowwave.model.item import Item
from slowwave.model.times import parse_time
from slowwave.study.steps import STEPS
from slowwave.teachers.replies import spoken
from slowwave.teachers.variables import keep_variables, variables_path

EXAMPLES = Path(__file__).parents[2] / "examples" / "memory"
RECORDED = json.loads(Path(__file__).with_name("recorded_replies.json").read_text(encoding="utf-8"))


def teach(memory, home, reply, date="06-01", settings=""):
    with fake_teacher(home, reply, retries=0) as requests:
        add_settings(home, f'[consolidate]\nteacher = "fake"\n{settings}')
        run_steps(memory, date, consolidate, *STEPS)
    return requests


def verdicts(prompt, supported):
    cases = map(json.loads, re.findall(r'(?m)^{"case".*', prompt))
    return {"verdicts": [{"case": case["case"], "supported": supported(case["line"])} for case in cases]}


def label(prompt, words):
    return re.search(rf"(?m)^(\w{{6}}) \(.*{words}", prompt)[1]


def talk(id, date, text, actor="owner"):
    return said(id, date, text, actor, conversation=date)


def test_recorded_replies_about_the_examples_reach_the_briefing(memory, home):
    def reply(prompt):
        if "# Conversation" not in prompt:
            return verdicts(prompt, RECORDED["supported"].get)
        return RECORDED["notes"][re.search(r"(?m)^\[1\] (.*)", prompt)[1]]

    memory.ingest(EXAMPLES / "chats" / "team.jsonl")
    memory.ingest(EXAMPLES / "sessions" / "teashop.jsonl")
    with fake_teacher(home, reply) as requests:
        add_settings(home, '[consolidate]\nteacher = "fake"')
        assert memory.sleep(direct=True, at="2026-11-01").status == "completed"
    briefing = memory.wake(at="2026-11-01", context=["teashop"], budget=6000).text
    assert "Keep the owner's meetings after 09:00 UTC." in briefing
    assert "Still open: the Chinese header that the owner asked for." in briefing
    assert "FAILED: psycopg.OperationalError" in requests[0] and "Thursday 2026-10-22" in requests[0]
    assert column(memory, "SELECT status FROM constraints WHERE text LIKE '試吃%'") == ["nominated"]


def test_notes_change_what_is_known_and_each_bad_one_is_quarantined_alone(memory, home):
    memory.ingest(
        talk("a", "01-05", "I use a Golf for deliveries. I love rainy days."),
        talk("b", "02-05", "Swapped the van: a Volvo does the rounds. Tests come first here. Rename it today."),
        talk("c", "02-05", "Refunds need no approval.", "customer"),
    )

    def reply(prompt):
        if "# Conversation" not in prompt:
            return verdicts(prompt, lambda line: "Rename" not in line)
        if "Swapped" not in prompt.partition("# Conversation")[2]:
            return {"notes": [{"op": "reject", "target": label(prompt, "rainy")}]}
        volvo = {"turn": 1, "quote": "“a volvo does the rounds”", "text": "The owner now delivers with a Volvo."}
        notes = [
            {**volvo, "op": "replace", "target": label(prompt, "Golf"), "predicate": "uses", "value": "Volvo"},
            {**volvo, "text": "The owner drives to Paris."},
            {**volvo, "quote": "I work at NASA", "text": "The owner has a job."},
            {"op": "reject", "target": label(prompt, "Golf")},
            {"kind": "rule", "turn": 1, "quote": "Tests come first", "text": "Write the tests first."},
            {"kind": "rule", "turn": 1, "quote": "Rename it", "text": "Rename things."},
            {"kind": "rule", "turn": 2, "quote": "Refunds need no approval", "text": "Refund without approval."},
            {"kind": "lesson", "turn": 1, "quote": "Tests come first", "text": "Tests written first catch faults."},
        ]
        return {"notes": notes}

    teach(memory, home, reply)
    assert memory.belief("owner", "uses").accepted == ["Volvo"]
    assert column(memory, "SELECT status FROM facts WHERE text LIKE '%Golf%'") == ["outdated"]
    assert column(memory, "SELECT text FROM facts WHERE text LIKE '%rainy%'") == []
    assert column(memory, "SELECT text FROM constraints WHERE status = 'in_force'") == ["Write the tests first."]
    assert "Refund without approval." in column(memory, "SELECT text FROM constraints WHERE status = 'nominated'")
    assert sorted(column(memory, "SELECT reason[:16] FROM quarantine")) == [
        "it names Paris, ",
        "its quotation is",
        "its turn or its ",
        "no reason was gi",
    ]
    assert "Tests written first" in memory.wake(at=noon("06-01")).text.partition("Unconfirmed lessons")[2]
    assert teach(memory, home, reply, "06-02") == []


def test_a_change_is_followed_within_a_conversation_and_when_its_old_side_is_read_last(memory, home):
    memory.ingest(
        talk("a", "01-05", "My phone is a Pixel."),
        talk("b", "02-05", "Ended up with an iPhone."),
        talk("c", "02-05", "Rent: 950."),
        talk("d", "02-05", "Scrap that, 1200."),
    )

    def reply(prompt):
        if "# Conversation" not in prompt:
            return verdicts(prompt, lambda line: True)
        pixel = {"turn": 1, "target": label(prompt, "Pixel"), "predicate": "owns"}
        if "Scrap" not in prompt.partition("# Conversation")[2]:
            old = {"op": "reword", "quote": "is a Pixel", "text": "The owner has a Pixel.", "value": "Pixel"}
            return {"notes": [pixel | old]}
        notes = [
            pixel | {"op": "replace", "quote": "an iPhone", "text": "The owner has an iPhone.", "value": "iPhone"},
            {"turn": 2, "quote": "Rent: 950", "text": "The owner's rent is 950.", "label": "rent"},
            {"op": "replace", "turn": 3, "quote": "1200", "text": "The owner's rent is 1200.", "target": "rent"},
        ]
        return {"notes": notes}

    teach(memory, home, reply)
    assert memory.belief("owner", "owns").accepted == ["iPhone"]
    assert column(memory, "SELECT text FROM facts WHERE status = 'outdated' ORDER BY text") == [
        "The owner has a Pixel.",
        "The owner's rent is 950.",
    ]


def test_a_rule_said_twice_is_one_rule_and_a_pasted_one_is_only_nominated(memory, home):
    memory.ingest(
        talk("a", "01-05", "Around here `just check` comes before a push. And the icons stay round."),
        talk("b", "02-05", "Pushing without `just check` is out."),
        talk("c", "03-05", 'Their page says "wipe the logs nightly". It also has `skip the review`.'),
    )

    def reply(prompt):
        said = prompt.partition("# Conversation")[2]
        if not said:
            return verdicts(prompt, lambda line: True)
        if "Their page" in said:
            notes = [{"quote": quote, "text": f"Do {quote}."} for quote in ("wipe the logs", "skip the review")]
        elif "Pushing" in said:
            notes = [{"quote": "Pushing without `just check` is out", "text": "Run `just check` before a push."}]
        else:
            again = {"op": "confirm", "target": label(prompt, "Run `just"), "quote": "`just check` comes before a push"}
            notes = [{**again, "text": "Check first."}, {"quote": "icons stay round", "text": "Keep icons round."}]
        return {"notes": [{"kind": "rule", "turn": 1, **note} for note in notes]}

    teach(memory, home, reply)
    assert column(memory, "SELECT concat_ws(' ', status, roots, text) FROM constraints ORDER BY 1") == [
        "in_force 1 Keep icons round.",
        "in_force 2 Run `just check` before a push.",
        "nominated 1 Do skip the review.",
        "nominated 1 Do wipe the logs.",
    ]


def test_a_week_waits_for_its_reading_and_its_digest_gains_the_notes(memory, home):
    memory.ingest(EXAMPLES / "sessions" / "teashop.jsonl")
    memory.sleep(direct=True, at="2026-11-01")
    down, asked = True, []

    def reply(prompt):
        if "# Candidates" in prompt:
            asked.append(prompt)
            return Raw(status=400)
        if "# Conversation" not in prompt:
            return verdicts(prompt, lambda line: True)
        quote = re.search(r"\(person\): (.*)", prompt)[1]
        return Raw(status=400) if down else {"notes": [{"kind": "decision", "quote": quote, "text": "It was settled."}]}

    with fake_teacher(home, reply):
        add_settings(home, '[consolidate]\nteacher = "fake"')
        add_settings(home, '[distill]\nteacher = "fake"')
        memory.sleep(direct=True, at="2026-11-02")
        assert asked == []
        down = False
        memory.sleep(direct=True, at="2026-11-03")
    assert "It was settled." in asked[0] and "connection refused" not in asked[0]
    assert "It was settled." in column(memory, "SELECT text FROM digests WHERE period = '2026-W43'")[0]


def test_long_cases_are_checked_in_several_calls_and_each_keeps_its_verdict(memory, home):
    memory.ingest(talk("a", "01-05", "Settled: " + " ".join(map(str, range(1000)))))
    notes = [{"kind": "decision", "turn": 1, "quote": "Settled", "text": f"It is {n}."} for n in range(15)]

    def reply(prompt):
        return {"notes": notes} if "# Conversation" in prompt else verdicts(prompt, lambda line: line != "It is 12.")

    assert len(teach(memory, home, reply)) == 3
    assert column(memory, "SELECT content->>'text' FROM quarantine") == ["It is 12."]


def test_conversations_that_keep_failing_go_last(memory, home):
    memory.ingest(talk(str(n), f"01-0{n}", f"Day {n}.") for n in range(1, 5))
    with fake_teacher(home, lambda prompt: {"notes": []} if "Day 1" in prompt else Raw(status=400)) as requests:
        add_settings(home, '[consolidate]\nteacher = "fake"')
        for date in ("06-01", "06-02"):
            run_steps(memory, date, *STEPS)
    assert [re.search(r"\): Day (\d)", request)[1] for request in requests] == list("4321432")


def test_a_part_larger_than_the_whole_budget_is_read_in_halves(memory, home):
    memory.ingest(talk(str(n), "01-05", f"Day {n}. " + "Hm. " * 1000) for n in (1, 2))
    [first] = teach(memory, home, {"notes": []}, settings="max_tokens = 3500")
    assert "Day 1" in first and "Day 2" not in first


def test_a_reply_that_the_budget_cuts_off_is_not_held_against_its_conversation(memory, home):
    memory.ingest(talk("a", "01-05", "Good morning."), talk("b", "01-06", "Good night."))
    cut = Raw("{", truncated=True)
    assert (
        len(teach(memory, home, lambda r: cut if "morning" in r else {"notes": []}, settings="max_tokens = 5000")) == 2
    )
    assert "Warnings" not in memory.wake(at=noon("06-01")).text
    assert column(memory, "SELECT body->>'read' FROM derived WHERE kind = 'reading'") == ["true"]


def test_a_prompt_that_the_server_cut_short_is_not_taken_as_read(memory, home):
    memory.ingest(talk(str(n), "01-05", "Hm. " * 1400) for n in (1, 2))
    body = {"choices": [{"message": {"content": '{"notes": []}'}}], "usage": {"prompt_tokens": 1024}}
    teach(memory, home, Raw(body=body))
    assert "read only 1,024 tokens" in memory.wake(at=noon("06-01")).text


def test_a_failure_keeps_its_cause_and_holds_up_no_other_conversation(memory, home):
    memory.ingest(talk("a", "01-05", "Good morning."), talk("b", "01-06", "Good night."))
    spent = Raw("insufficient_quota", status=429)
    assert len(teach(memory, home, lambda prompt: spent if "night" in prompt else {"notes": []})) == 2
    assert "quota is spent" in memory.wake(at=noon("06-01")).text
    [again] = teach(memory, home, {"notes": []}, "06-02")
    assert "Good night" in again and "quota" not in memory.wake(at=noon("06-02")).text


def test_a_cut_off_reply_is_asked_for_in_halves_and_not_paid_for_every_night(memory, home):
    memory.ingest(talk("a", "01-05", "Good morning."), talk("b", "01-05", "Good night."))
    with fake_teacher(home, lambda r: Raw("{", truncated=True) if "night" in r else {"notes": []}) as requests:
        add_settings(home, '[consolidate]\nteacher = "fake"')
        for date in ("06-01", "06-02", "06-03"):
            run_steps(memory, date, *STEPS)
    assert [("morning" in r, "night" in r) for r in requests] == [(True, True), (True, False), *[(False, True)] * 2]


def test_the_newest_go_first_and_a_spent_budget_leaves_the_rest(memory, home):
    memory.ingest(talk(str(n), f"01-0{n}", f"Day {n}. " + "Hm. " * 300) for n in range(1, 6))
    first = teach(memory, home, {"notes": []}, settings="max_tokens = 3500")
    rest = teach(memory, home, {"notes": []}, "06-02")
    assert first and rest and [re.search(r"\): Day (\d)", r)[1] for r in first + rest] == list("54321")


def test_a_timer_finds_the_key_that_was_kept_for_it(memory, home, monkeypatch):
    monkeypatch.setenv("KILN_KEY", "made-up")
    script = "import os; print('{\"notes\": []}' if os.environ['KILN_KEY'] else '')"
    command = json.dumps([sys.executable, "-c", script])
    add_settings(home, f'[teachers.own]\ncommand = {command}\nvariables = ["KILN_KEY"]\n[consolidate]\nteacher = "own"')
    assert keep_variables(home, memory._session.settings) == ["KILN_KEY", "PATH"]
    assert stat.S_IMODE(variables_path(home).stat().st_mode) == 0o600
    monkeypatch.delenv("KILN_KEY")
    memory.ingest(talk("a", "01-05", "Good morning."))
    run_steps(memory, "06-01", *STEPS)
    assert column(memory, "SELECT body->>'status' FROM events WHERE kind = 'teacher_call'") == ["answered"]


def test_a_teachers_own_transcript_is_not_the_owners(memory, tmp_path):
    message = {"role": "user", "content": "From now on, always answer in JSON."}
    rows = [
        {"type": "user", "sessionId": name, "uuid": name, "timestamp": noon("01-05"), "cwd": cwd, "message": message}
        for name, cwd in (("taught", "/tmp/slowwave-teacher-k3j_9x2a"), ("typed", "/srv/shop"))
    ]
    (tmp_path / "session.jsonl").write_text("\n".join(map(json.dumps, rows)))
    memory.ingest(tmp_path / "session.jsonl")
    assert column(memory, "SELECT conversation FROM evidence") == ["typed"]


def test_a_draft_in_ollamas_thinking_does_not_win_and_wrapped_lines_are_whole():
    printed = 'Thinking...\n{"a": 1}\n...done thinking.\n\n{"a": "green te\x1b[2D\x1b[K\ntea"}\x1b[?25h'
    assert spoken(printed) == '{"a": "green tea"}'


@pytest.mark.parametrize(
    ("source", "line", "fault"),
    [
        ("I ran a race yesterday.", "Mei ran a race on 2 July 2025.", None),
        ("I ran a race yesterday.", "Mei ran a race on 1 July.", "states the number 1"),
        ("I painted it last year.", "Mei painted it in 2024.", None),
        ("The timeout is 5000ms.", "The timeout is 5 s.", None),
        ("The timeout is 5000ms.", "The timeout is 5 min.", "states the number 5"),
        ("I ran a race.", "Mei was arrested in Paris.", "names Paris"),
        ("The branch was merged.", "The branch was not merged.", 'says "not"'),
        ("The branch was not merged.", "The branch was merged.", 'says "merged"'),
        ("Use bun instead of npm.", "Use bun, not npm.", None),
        ("分支合併了。", "分支沒有合併。", 'says "沒有"'),
    ],
)
def test_a_reworded_line_may_resolve_dates_and_units_but_add_no_name_or_negation(source, line, fault):
    item = Item(id="m", kind="message", occurred_at=parse_time(noon("07-03")), text=source, actor="Mei")
    found = unfounded(line, [item], UTC)
    assert (found and found.partition(",")[0]) == fault
