"""What the core makes of coding sessions."""

from datetime import timedelta
from itertools import count

import pytest
from sessions import asks, edit, fails, session, sh
from support import column, event, noon, run_steps, write_lines

from slowwave import Awareness
from slowwave.awareness import steps
from slowwave.awareness.command_model import command_model
from slowwave.model.times import parse_time
from slowwave.playbook import steps as playbook
from slowwave.warehouse.snapshot import Snapshot

ERROR = "error: no firing schedule is loaded"
STUCK = [fails("make test", ERROR)]
_numbers = count()


@pytest.fixture
def learn(memory, tmp_path):
    def take(date, *sessions):
        for each in sessions:
            rows = session(name := f"s{next(_numbers)}", date, asks("Check the kiln."), *each)
            memory.ingest(write_lines(tmp_path / f"{name}.jsonl", rows))
        morrow = f"01-{int(date[-2:]) + 1:02}"
        run_steps(memory, morrow, playbook.read_sessions, playbook.write_playbook, steps.judge_suggestions)

    return take


@pytest.fixture
def taught_on_the_fifth(monkeypatch):
    monkeypatch.setattr("slowwave.awareness.answers.now", lambda: parse_time(noon("01-05")) + timedelta(hours=1))


def suggested(memory):
    return [each.text for each in memory.advise(error=ERROR, all_contexts=True).advice if each.kind == "suggestion"]


def test_a_suggestion_that_fails_when_followed_is_withdrawn_and_costs_trust(memory, learn, taught_on_the_fifth):
    ordinary = [fails("make lint", "error: unused variable glaze"), edit("kiln.py"), sh("make lint")]
    learn("01-05", *[ordinary + STUCK] * 3)
    mind = Awareness(memory, teachers={"potter": lambda _: "`make test` needs `make schedule` first."})
    [question] = mind.questions()
    assert question.gap == "unmended_failure" and ERROR in question.text
    mind.step()
    offer = ['The teacher "potter" suggests (untried): `make test` needs `make schedule` first.']
    assert suggested(memory) == offer and not memory.advise(error=ERROR, context=["elsewhere"]).advice

    learn("01-06", STUCK + STUCK)  # nobody followed it
    assert suggested(memory) == offer
    learn("01-07", [*STUCK, sh("make schedule"), *STUCK])
    assert suggested(memory) == []
    assert column(memory, "SELECT trust FROM teachers") == [pytest.approx(1 / 3)]


@pytest.mark.parametrize("second", ["Run `make fire` first.", "Well, run `make schedule` first."])
def test_a_withdrawn_suggestion_is_asked_about_again_and_not_offered_twice(memory, learn, taught_on_the_fifth, second):
    learn("01-05", *[STUCK] * 3)
    teachers = {"potter": lambda asked: second if "did not help" in asked else "Run `make schedule` first."}
    Awareness(memory, teachers=teachers).step()
    learn("01-07", [*STUCK, sh("make schedule"), *STUCK])
    [again] = (mind := Awareness(memory, teachers=teachers)).questions()
    assert again.text.endswith('did not help: "Run `make schedule` first."')
    mind.step()
    if "fire" in second:
        assert suggested(memory) == [f'The teacher "potter" suggests (untried): {second}'] and not mind.questions()
    else:
        assert not suggested(memory) and [each.route for each in mind.questions()] == ["person"]


def test_a_linters_rule_that_keeps_being_broken_is_asked_about_and_named_in_the_record(memory, learn):
    finding = "kiln.go:4:2: error: the glaze is never closed (glazeclose)"
    learn("01-05", *[[fails("make lint", finding), edit("kiln.go"), sh("make lint")]] * 5)
    assert Awareness(memory).questions() == []
    [question] = Awareness(memory, teachers={"reviewer": lambda _: "Close it."}).questions()
    assert "under the rule glazeclose in 5 sessions" in question.text
    [lint] = memory.self().projects[0].unreliable
    assert (lint.command, lint.clean, lint.errors) == ("make lint", 0, {"glazeclose": 5})


def test_a_terse_correction_is_shown_with_the_request_that_it_followed(memory, learn):
    learn("01-05", [asks("Always paginate."), sh("make lint")])
    memory.sleep(direct=True)
    [correction] = memory.self().projects[0].corrections
    assert str(correction).startswith('Always paginate. (said after "Check the kiln.")')


def test_a_paragraph_beside_the_point_closes_no_question(memory, learn):
    learn("01-05", *[STUCK] * 3)
    essay = (
        "Porcelain reached Europe through Portuguese traders, whose ships carried blue dishes, silk, pepper and tea "
        "across rough seas, while princes in Saxony paid alchemists fortunes to copy its secret recipe."
    )
    frame = Awareness(memory, teachers={"rambler": lambda _: essay}).step()
    assert "does not address" in str(frame.answer) and column(memory, "SELECT status FROM questions") == ["open"]


def test_a_rule_that_keeps_being_broken_is_put_to_the_owner(memory, learn):
    memory.ingest(event("constraint", "rule", "01-04", text="Never run `git push --force`."))
    learn("01-03", *[[sh("git push --force")]] * 2)
    learn("01-05", *[[sh("git push --force")]] * 2, [sh("git push")])
    assert Awareness(memory).questions() == []
    learn("01-06", [sh("git push --force")])
    [question] = Awareness(memory).questions()
    assert (question.gap, question.route) == ("broken_rule", "person") and "3 later sessions" in question.text


def test_a_plan_starts_from_where_an_open_session_stands(memory, learn):
    learn("01-05", *[STUCK * 4, [sh("make test")] * 4] * 10)
    learn("01-06", STUCK * 2)

    def chance(after):
        model = command_model(Snapshot(memory._session.space, parse_time(noon("01-06")) + after))
        return model.failure_chance("make test", model.course)

    assert chance(timedelta(minutes=30)) > 0.2 + chance(timedelta(days=1))


def test_counts_records_and_plans_come_from_the_calls(memory, learn):
    mended = [*STUCK, sh("make schedule"), sh("make test")]
    learn("01-05", *[[*mended, sh("make lint")]] * 5, *[[sh("make lint"), edit("kiln.py")]] * 5)
    run_steps(memory, "01-07", steps.learn_world)
    for question, answer in {
        "Which tool fails most often?": "Bash (5 failures).",
        "Which command fails most?": "make test (5 failures).",
        "What is the commonest error?": f'"{ERROR}" (5 times).',
        "How many times did make test fail?": "5 of 10 calls failed.",
        "How many promises are overdue?": "0 overdue promises.",
        "Which tool failed most in March?": "I don't know.",
    }.items():
        assert memory.ask(question).answer == answer

    [record] = memory.self().projects
    assert [(each.command, each.clean, each.sessions) for each in record.reliable] == [("make lint", 10, 10)]
    assert [(each.command, each.before, each.since) for each in record.setbacks] == [("make test", (5, 5), (0, 0))]
    assert "last on 2025-01-05. Run `make schedule` first." in str(record.setbacks[0]) and not record.unreliable

    test, lint, nonsense = (plan := memory.imagine("make test", "make lint", "edit the moon")).frames
    assert test.failure > 2 * lint.failure and nonsense.failure is None and plan.success is None
