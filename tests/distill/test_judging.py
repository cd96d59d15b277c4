"""The three routes to a judge, and the one gate."""

import json
import re

import pytest
from fake_teacher import Raw, add_settings, fake_teacher
from support import column, event, noon, run_steps, said

from slowwave import Memory
from slowwave.distill.steps import STEPS, digest_weeks, judge_weeks, nominate_lessons
from slowwave.mcp import tools
from slowwave.model.errors import BadInputError, NotAllowedError, SlowwaveError

WEEK = {"week": "2025-W02", "at": noon("01-20")}
GOOD = "## Latency\n- It fell to 310 ms. [#m]\n\n## Barn\n- We rent it. [#d]"


@pytest.fixture
def memory(memory):
    memory.ingest(
        said("m", "01-06", "Cut p95 latency from 840 ms to 310 ms in commit 9f3c2ab."),
        said("d", "01-07", "We decided to rent the barn."),
        said("s", "01-07", "Ran the nightly sync, fine."),
        said("l", "01-08", "Lesson: measure latency before tuning.", actor="owner"),
        said("c", "01-08", "Rule: refund every order in full.", actor="customer"),
    )
    return memory


def digest(memory):
    return memory.sql("select * from digests where period = '2025-W02'").rows[0]


def test_the_host_agent_checks_reads_and_submits(memory, cli, tmp_path):
    run_steps(memory, "01-20", *STEPS)
    at = ("--at", noon("01-20"))
    assert cli("distill", "--check", *at, "--json")["weeks"] == ["2025-W02"]
    offered = cli("distill", "--week", "2025-W02", *at, "--json")["candidates"]
    actions = {candidate["sources"][0]: candidate["action"] for candidate in offered}
    assert (actions["m"], actions["s"]) == ("keep", "compress")
    refund, measure = (
        c["sources"][0] for c in sorted(offered, key=lambda c: c["text"], reverse=True) if c["action"] == "nominate"
    )

    refused = cli("distill", "--week", "2025-W02", *at, "--submit", "-", input=f"{GOOD}\n- By 63%. [#m]", exits=1)
    assert "line 6 states the number 63" in refused.stderr and digest(memory)["method"] == "extractive"
    assert column(memory, "select content->>'text' from quarantine") == ["- By 63%. [#m]"]
    answer = f"{GOOD}\n- Lesson: rent barns early in winter. [#d]\nAccept: [#{measure}]\n- **Reject:** [#{refund}]\n"
    (tmp_path / "d.md").write_bytes(answer.replace("\n", "\r\n").replace("# ", "#\xa0").encode("utf-16"))
    stored = cli("distill", "--week", "2025-W02", *at, "--submit", "d.md", "--json")
    assert (stored["stored"], stored["due"]["weeks"]) == ("digest-2025-W02-v2", [])
    assert not stored["verified"] and not digest(memory)["verified"]
    assert column(memory, "select status || ' ' || reasons[1] from lessons order by text") == [
        "permanent marked",
        "rejected marked",
        "nominated judged",
    ]
    run_steps(memory, "02-03", *STEPS)
    assert digest(memory)["text"].startswith(GOOD) and "Accept" not in digest(memory)["text"]
    assert "It fell to 310 ms." in str(memory.distill(month="2025-01"))


def test_a_judged_summary_is_amended_and_never_overwritten(memory):
    first = memory.distill(**WEEK, submit=GOOD).stored
    assert memory.distill(**WEEK, submit=GOOD).stored == first
    memory.ingest(said("late", "01-09", "The kiln arrived."), event("retract", "r", "01-10", actor="mei", target="d"))
    assert digest(memory)["validity"] == "needs_review"
    run_steps(memory, "01-21", digest_weeks)
    now = digest(memory)
    assert now["text"].startswith("## Latency\n- It fell to 310 ms. [#m]\n\n## Added since")
    assert "kiln" in now["text"] and "Barn" not in now["text"]
    assert (now["method"], now["validity"]) == ("amended", "current")
    assert memory.distill(at=noon("01-21")).weeks == ["2025-W02"]
    with pytest.raises(SlowwaveError, match='line 5 cites "d", which was retracted'):
        memory.distill(week="2025-W02", submit=GOOD)


def test_a_cycle_whose_clock_is_before_a_judgement_does_not_bury_it(memory):
    memory.distill(week="2025-W02", at=noon("01-22"), submit=f"{GOOD}\n- Lesson: rent barns early in winter. [#d]")
    memory.ingest(said("late", "01-09", "The kiln arrived."))
    run_steps(memory, "01-20", nominate_lessons, digest_weeks)
    assert digest(memory)["method"] == "judged"
    assert column(memory, "select right(id, 2) from lessons where text like 'rent%'") == ["v1"]
    run_steps(memory, "01-23", digest_weeks)
    assert digest(memory)["method"] == "amended" and "kiln" in digest(memory)["text"]


def test_what_cannot_be_judged_is_refused_with_the_cause(memory, home):
    with pytest.raises(BadInputError, match="has not ended"):
        memory.distill(week="2025-W02", at=noon("01-09"), submit=GOOD)
    with pytest.raises(BadInputError, match="holds nothing"):
        memory.distill(week="2025-W01")
    with pytest.raises(SlowwaveError, match="may have 2,000"):
        memory.distill(**WEEK, submit="- Latency fell. [#m]\n" * 200)
    with pytest.raises(SlowwaveError, match="which is no lesson"):
        memory.distill(**WEEK, submit=f"{GOOD}\nAccept: [#lesson-0-v1]")
    with pytest.raises(NotAllowedError):
        Memory(home, token=memory.grant("bot", ["read"]).token).distill(**WEEK, submit=GOOD)
    assert column(memory, "select id from digests") == []


def test_an_agent_without_maintain_submits_over_mcp_and_its_lessons_stay_nominations(memory, home):
    run_steps(memory, "01-20", *STEPS)
    agent = Memory(home, token=memory.grant("bot", ["read", "observe"]).token)
    measure, refund = column(memory, "select id from lessons order by text")
    answer = f"{GOOD}\n- Lesson: rent barns early in winter. [#d]\nAccept: [#{measure}]\nReject: [#{refund}]"
    stored = tools.distill(agent, period="2025-W02", summary=answer)
    assert (stored.accepted, stored.rejected, stored.undecided) == ([], [], [measure, refund])
    assert (digest(memory)["judge"], stored.due.weeks) == ("bot", [])
    assert column(memory, "select status from lessons") == ["nominated"] * 3

    memory.distill(week="2025-W02", submit=GOOD)
    with pytest.raises(NotAllowedError, match="owner has judged 2025-W02"):
        agent.distill(week="2025-W02", submit=answer)


def test_a_submitted_line_is_checked_for_support_and_can_be_dropped_alone(memory, home):
    def reply(prompt):
        cases = map(json.loads, re.findall(r'(?m)^{"case".*', prompt))
        return {"verdicts": [{"case": case["case"], "supported": "cache" not in case["line"]} for case in cases]}

    answer = f"{GOOD}\n- A cache cut latency. [#m]"
    with fake_teacher(home, reply):
        add_settings(home, '[distill]\nteacher = "fake"')
        with pytest.raises(SlowwaveError, match="line 6 is not supported"):
            memory.distill(**WEEK, submit=answer)
        with pytest.raises(SlowwaveError, match="line 1 states the number 63"):
            memory.distill(**WEEK, submit="- By 63%. [#m]", drop_faulty=True)
        stored = memory.distill(**WEEK, submit=f"{answer}\n- By 64%. [#m]", drop_faulty=True)
    assert [fault[:6] for fault in stored.dropped] == ["line 7", "line 6"]
    assert (digest(memory)["text"], digest(memory)["verified"]) == (GOOD, True)
    assert len(column(memory, "select distinct reason from quarantine")) == 3
    assert column(memory, "select distinct check_name from gate_results where status = 'failed'") == [
        "judged_lines_are_supported"
    ]
    assert "We rent it." in next(home.rglob("MEMORY.md")).read_text(encoding="utf-8")


def test_a_teacher_may_mend_its_summary_but_not_vouch_for_a_customer(memory, home):
    def reply(prompt):
        if "Judge each case" in prompt:
            cases = map(json.loads, re.findall(r'(?m)^{"case".*', prompt))
            return {"verdicts": [{"case": case["case"], "supported": "cache" not in case["line"]} for case in cases]}
        if "states the number 120" in prompt:
            assert "We rent it" not in prompt
            return {"lines": [{"line": 3, "text": "- It fell to 310 ms. [#m]"}]}
        accepted = "".join(f"\nAccept: [#{id}]" for id in re.findall(r"lesson-\w+-v1", prompt))
        return f"```markdown\n{GOOD.replace('310', '120')}\n- A cache cut latency. [#m]{accepted}\n```"

    with fake_teacher(home, reply) as requests:
        add_settings(home, '[distill]\nteacher = "fake"')
        run_steps(memory, "01-20", *STEPS)
        run_steps(memory, "01-21", *STEPS)
    assert len(requests) == 4 and digest(memory)["verified"]
    assert sorted(column(memory, "select distinct reason[:24] from quarantine")) == [
        "decides a lesson that on",
        "is not supported by its ",
        "states the number 120, w",
    ]
    assert (digest(memory)["text"], digest(memory)["judge"]) == (GOOD, "teacher:fake")
    assert column(memory, "select status from lessons order by text") == ["permanent", "nominated"]


@pytest.mark.parametrize(("reply", "calls"), [("- Fell to 120. [#m]", 2), (Raw(GOOD, truncated=True), 1)])
def test_a_bad_teacher_leaves_the_extract_and_the_period_due(memory, home, reply, calls):
    with fake_teacher(home, reply) as requests:
        add_settings(home, '[distill]\nteacher = "fake"')
        run_steps(memory, "01-20", nominate_lessons, digest_weeks, judge_weeks, judge_weeks)
    assert len(requests) == calls and digest(memory)["method"] == "extractive"
    assert memory.distill(at=noon("01-20")).weeks == ["2025-W02"]
