"""Attempts, verifiers, JUnit reports and the hooks."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from skill_support import declared
from support import column, snapshot_of, space_of

from slowwave.cycle import Cycle
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError
from slowwave.model.times import now
from slowwave.session import apply_step
from slowwave.skills.hooks import on_prompt, on_stop
from slowwave.skills.open_attempts import has_open_attempt
from slowwave.skills.status import withheld_skills
from slowwave.skills.steps import judge_trials, record_declared


def python(code):
    return [sys.executable, "-IS", "-c", code]


HEALTHY = python("open('healthy')")
PASSING = '<testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>'


def judge_now(memory):
    session = memory._session
    for step in (record_declared, judge_trials):
        cycle = Cycle("cycle-1", 1, now(), session.settings)
        apply_step(session.space, cycle.start, lambda s, f=step, c=cycle: f(s, c), session.caller, "t", with_inbox=True)
    return memory.skills().skills[0]


@pytest.fixture
def attempt(deploys):
    return deploys.memory.attempt("deploy", control=True).id


def test_the_hooks_take_a_skill_from_proposed_to_adopted(memory, tmp_path):
    memory.ingest(declared())
    memory.policy({"trials.controls": 5, "trials.quota": 5, "trials.control_share": 0})
    memory.verifier("deploy", HEALTHY, folder=tmp_path)

    def converse(conversation):
        shown = on_prompt(memory._session, conversation, "Start deploying the site", tmp_path)
        assert ("r1" in withheld_skills(snapshot_of(memory), conversation)) == (shown is None)
        assert on_prompt(memory._session, conversation, "deploy again", tmp_path) is None
        if shown:
            (tmp_path / "healthy").touch()
        assert has_open_attempt(space_of(memory), conversation)
        for _ in range(2):
            on_stop(space_of(memory), conversation, tmp_path)
        assert not has_open_attempt(space_of(memory), conversation)
        return shown

    assert [converse(f"before{n}") for n in range(5)] == [None] * 5
    assert judge_now(memory).status == "trialed"
    assert all("1. drain" in converse(f"after{n}") for n in range(5))
    assert judge_now(memory).status == "adopted"
    observed = "SELECT principal, count(*) AS n FROM skill_outcomes WHERE NOT is_self_report GROUP BY ALL"
    assert memory.sql(observed).rows == [{"principal": "verifier:deploy", "n": 10}]


def test_only_a_prompt_of_the_family_in_its_folder_is_an_attempt(memory, tmp_path):
    (project := tmp_path / "site").mkdir()
    memory.verifier("deploy", HEALTHY, folder=project, when=["ship it", "上線"])
    prompts = [("Ship it", tmp_path), ("Ship it", None), ("Fix a typo", project), ("请上线", project / "src")]
    for n, (prompt, folder) in enumerate(prompts):
        on_prompt(memory._session, f"c{n}", prompt, folder)
    assert column(memory, "SELECT conversation FROM skill_attempts") == ["c3"]


def test_work_in_a_worktree_is_verified_there(memory, tmp_path):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false", "-C", "main"]
    (tmp_path / "main").mkdir()
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", "../branch"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    (tmp_path / "branch/healthy").touch()
    memory.verifier("deploy", HEALTHY, folder="main", always=True)
    on_prompt(memory._session, "c", "Anything", tmp_path / "branch")
    on_stop(space_of(memory), "c", tmp_path)
    assert column(memory, "SELECT status FROM skill_outcomes") == ["success"]


def test_a_reader_with_no_conversation_is_kept_from_a_skill_while_a_control_works(deploys, memory):
    control = memory.attempt("deploy", randomise=True)
    assert (control.arm, withheld_skills(snapshot_of(memory), None)) == ("control", {"r1"})
    memory.observe(control.id, status="failure")
    assert withheld_skills(snapshot_of(memory), None) == set()


def test_chance_gives_both_arms_and_cannot_be_asked_twice(deploys, memory):
    deploys.opened()
    arms = [memory.attempt("deploy", randomise=True, id=f"a{n}") for n in range(30)]
    assert {(each.arm, each.instructions is None) for each in arms} == {("skill", False), ("control", True)}
    assert [memory.attempt("deploy", randomise=True, id=each.id) for each in arms] == arms
    memory.retire("safe-deploy")
    assert {memory.attempt("deploy", randomise=True).arm for _ in range(15)} == {"control"}


@pytest.mark.parametrize(
    ("family", "options", "cause"),
    [
        ("deploy", {}, "declare it a control"),
        ("deploy", {"control": True, "skill": "r1"}, "declare it a control"),
        ("billing", {"skill": "r1"}, 'a skill for "deploy"'),
        ("deploy", {"skill": "r9"}, "No skill"),
        ("", {"control": True}, "family"),
        ("deploy", {"control": True, "id": "r1"}, "something else"),
    ],
)
def test_a_bad_attempt_is_refused_with_the_cause(deploys, family, options, cause):
    with pytest.raises((BadInputError, NotFoundError), match=cause):
        deploys.memory.attempt(family, **options)


def test_observe_records_an_exit_status_and_says_whether_it_grades(deploys, attempt, cli, monkeypatch):
    assert "self-report" in cli("observe", attempt, "--", *python("pass")).output
    monkeypatch.setenv("SLOWWAVE_TOKEN", deploys.ci._session.token)
    probe = "import os; raise SystemExit(3 + ('SLOWWAVE_TOKEN' in os.environ) + ('SLOWWAVE_ATTEMPT' not in os.environ))"
    found = cli("observe", attempt, "--json", "--", *python(probe))
    assert (found["status"], found["exit_status"], found["observer"], found["grades"]) == ("failure", 3, "ci", True)


def test_a_verifier_that_hangs_is_aborted_and_one_that_cannot_start_records_nothing(deploys, attempt):
    with pytest.raises(BadInputError, match="could not start"):
        deploys.ci.observe(attempt, ["./absent"])
    with pytest.raises(BadInputError, match="list of arguments"):
        deploys.ci.observe(attempt, "pytest -q")
    deploys.ci.observe(attempt, python("import time; time.sleep(60)"), timeout=0.05)
    assert column(deploys.memory, "SELECT status FROM skill_outcomes") == ["aborted"]


def test_another_command_than_the_trials_grades_nothing(deploys, memory):
    memory.policy({"trials.controls": 4, "trials.quota": 5})
    for _ in range(4):
        deploys.ci.observe(memory.attempt("deploy", control=True).id, HEALTHY)
    assert judge_now(memory).status == "trialed"
    for _ in range(5):
        made = memory.attempt("deploy", skill="safe-deploy").id
        assert "verifier command" in deploys.ci.observe(made, python("pass")).reason
        assert not deploys.ci.observe(made, status="success").grades
    assert judge_now(memory).waits_for == "independent outcomes of 5 attempts"
    memory.verifier("deploy", python("pass"))
    assert not memory.observe(made).grades
    assert "verifier has changed" in deploys.skill.waits_for


@pytest.mark.parametrize(
    ("report", "status"),
    [
        (PASSING, "success"),
        (f"<testsuites>{PASSING}<testsuite><testcase><error/></testcase></testsuite></testsuites>", "failure"),
        ('<testsuite tests="2" errors="1"><testcase/></testsuite>', "failure"),
        ('<testsuite tests="3" failures="0"/>', "success"),
        ("<testsuite><testcase><flakyFailure/></testcase></testsuite>", "success"),
        ("<testsuite><testcase><skipped/></testcase></testsuite>", "unknown"),
        ("<testsuites/>", "unknown"),
    ],
)
def test_a_junit_report_passes_only_if_tests_ran_and_none_failed(deploys, attempt, report, status):
    Path("report.xml").write_text(report, encoding="utf-16")
    assert deploys.ci.observe(attempt, junit="report.xml").status == status


@pytest.mark.parametrize("report", ["", "<html/>", PASSING[:-5], '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>'])
def test_a_broken_report_is_refused(deploys, attempt, report):
    Path("report.xml").write_text(report)
    with pytest.raises(BadInputError, match=r"report\.xml cannot be read as JUnit XML"):
        deploys.ci.observe(attempt, junit="report.xml")


def test_a_report_left_by_an_earlier_run_proves_nothing(deploys, attempt):
    write = python(f"open('report.xml', 'w').write({PASSING!r})")
    assert deploys.ci.observe(attempt, write, junit="report.xml").tests == {"passed": 1, "failed": 0, "skipped": 1}
    assert deploys.ci.observe(attempt, python("pass"), junit="report.xml").status == "unknown"


def test_a_revoked_verifier_does_not_run(memory, attempt):
    memory.verifier("deploy", python("open('ran', 'w')"))
    memory.revoke("verifier:deploy")
    with pytest.raises(NotAllowedError, match="revoked"):
        memory.observe(attempt)
    assert not Path("ran").exists()


def test_the_check_for_open_attempts_loads_no_library():
    code = "import sys, slowwave.skills.open_attempts; print({'pydantic', 'duckdb', 'typer'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_example_adopts_one_skill_and_revokes_another(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/skill_trial.py"), run_name="__main__")
    last = capsys.readouterr().out.rpartition("# ")[2]
    assert "drain-first: adopted" in last
    assert "deploy-at-dawn: revoked" in last
    assert "Reproduced 4 of 4" in last
