import random
from collections import Counter
from datetime import date, timedelta

import pytest
from scipy.stats import binomtest
from skill_support import Deploys, results
from support import column, event, noon, refused_by, run_steps, said, snapshot_of

from slowwave import Awareness
from slowwave.awareness import biography
from slowwave.awareness import steps as stage
from slowwave.awareness.phases import Day, change_points
from slowwave.awareness.replay import current_model
from slowwave.awareness.world import Situation
from slowwave.model.item import Item
from slowwave.model.times import parse_time

BOOKING = [("search", False), ("book", True), ("top_up", False), ("book", False)]


def outcomes(family, month, statuses):
    names = {"+": "success", "-": "failure"}
    return [
        event("outcome", f"{family}-{month}-{day}", f"{month:02}-{day:02}", family=family, status=names[mark])
        for day, mark in enumerate(statuses, 1)
    ]


def test_sleep_teaches_the_model_and_imagining_stores_nothing(memory, practise, reflect):
    practise(*[BOOKING] * 6)
    assert "no world model yet" in str(memory.imagine("book"))
    reflect()
    before = snapshot_of(memory).basis()
    plan = memory.imagine("search", "book the flight", "teleport")
    assert [(step.tool, step.risky) for step in plan.frames] == [("search", False), ("book", True), (None, False)]
    assert plan.frames[1].after_failure == "top_up" and plan.success is None
    assert memory.imagine("search", "book").success < 0.2
    assert [step.tool for step in memory.imagine().frames][:2] == ["search", "book"]
    assert (snapshot_of(memory).last_seq, snapshot_of(memory).manifest.commit) == (before.last_event, before.commit)

    model, situation = current_model(snapshot_of(memory)), Situation()
    for tool, failed in BOOKING[:3]:
        situation.advance(tool, failed)
    assert model.likeliest(situation) == "book" and model.failure_chance(situation, "book") < 0.2
    assert sum(model.next_actions(situation).values()) == pytest.approx(1)


def test_only_an_unexpected_result_is_a_surprise_and_an_idle_cycle_commits_nothing(memory, practise, reflect):
    practise(*[[("search", False), ("book", True)]] * 12)
    assert reflect()["surprises"] == 0
    practise([("search", True), ("book", True)])
    assert reflect()["surprises"] == 1
    assert column(
        memory, "SELECT c.tool FROM items s JOIN tool_calls c ON c.id = s.target WHERE s.kind = 'surprise'"
    ) == ["search"]
    commit = snapshot_of(memory).manifest.commit
    assert not +reflect() and snapshot_of(memory).manifest.commit == commit


def test_a_call_that_was_cancelled_is_no_failure_of_its_tool(memory, reflect):
    (mind := Awareness(memory)).observe("search", "ok")
    mind.observe("search", "Sibling tool call errored", failed=True)
    mind.finish("Find a flight")
    reflect()
    assert [(step.failed, step.calls) for step in memory.imagine("search").frames] == [(0, 1)]


def test_a_forgotten_experience_leaves_the_model_and_the_story(memory, home, practise, reflect):
    practise(BOOKING)
    reflect()
    practise([("search", False)])
    (mind := Awareness(memory)).observe("quokka_tool", "ok")
    conversation = mind.finish("Something private")
    reflect()
    assert "quokka_tool" in memory.imagine().tools and "quokka_tool" in str(memory.self())
    assert memory.forget(conversation=conversation, yes=True).status == "completed"
    assert not any(b"quokka_tool" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    reflect()
    assert memory.imagine().learned_from == 5


@pytest.mark.parametrize("seed", range(5))
def test_phases_begin_where_life_changed_and_not_in_noise(seed):
    chance = random.Random(seed)

    def days(*stretches):
        kinds = [(area, rate) for area, rate, length in stretches for _ in range(length)]
        wins = [sum(chance.random() < rate for _ in range(6)) for _, rate in kinds]
        return [
            Day(date(2025, 1, 1) + timedelta(n), Counter({kinds[n][0]: 6}), won, 6 - won) for n, won in enumerate(wins)
        ]

    assert change_points(days(("api", 0.6, 120))) == [0]
    assert change_points(days(("api", 0.2, 30), ("api", 0.9, 30), ("web", 0.9, 20))) == pytest.approx(
        [0, 30, 60], abs=2
    )


def test_the_story_has_phases_linked_episodes_and_traits_with_intervals(memory, cli):
    memory.ingest(
        said("hello", "01-01", "Good morning."),
        event("constraint", "rule", "01-02", text="Never deploy on Fridays.", actor="mei"),
    )
    memory.ingest(
        outcomes("refund", 2, "--+----------"),
        outcomes("deploy", 3, "+++++---+++++++++++++"),
        outcomes("audit", 4, "+"),
    )
    run_steps(memory, "06-01", *stage.STEPS)
    story = memory.self()
    assert [phase.areas for phase in story.phases] == [["refund"], ["deploy"]]
    episodes = {(e.episode, e.subject): e for phase in story.phases for e in phase.episodes}
    assert episodes["recovery", "deploy"].follows == episodes["failure", "deploy"].id == "deploy-3-6"
    assert episodes["first_success", "refund"].id == "refund-2-3"
    assert "mei taught me: Never deploy on Fridays. [#rule]" in cli("self").output
    assert [[a.family for a in some] for some in (story.strengths, story.limits, story.undecided)] == [
        ["deploy"],
        ["refund"],
        ["audit"],
    ]
    interval = binomtest(18, 21).proportion_ci(method="wilson")
    assert (story.strengths[0].low, story.strengths[0].high) == pytest.approx(tuple(interval), abs=1e-4)


def test_the_story_tells_of_a_skill_gained_and_lost(memory, home):
    (deploys := Deploys(memory, home)).opened().treat(results(12, 12))
    assert deploys.status("01-06") == "adopted"
    deploys.treat(results(2, 12), "later", "01-08")
    assert deploys.status("01-09") == "revoked"
    run_steps(memory, "01-10", stage.refresh_self)
    gained, lost = (e for phase in memory.self().phases for e in phase.episodes if e.episode.startswith("skill"))
    assert (gained.text, lost.text) == ("I gained the skill safe-deploy.", "I lost the skill safe-deploy.")
    assert lost.follows == gained.id


def test_runs_with_no_time_count_towards_a_trait_but_their_order_tells_no_story(memory):
    talk = [{"role": "user", "content": "Book a flight."}, {"role": "assistant", "content": "Done."}]
    memory.ingest([{"id": f"run-{n}", "messages": talk, "outcome": "failure" if n else "success"} for n in range(12)])
    memory.sleep(direct=True)
    story = memory.self()
    assert [(each.successes, each.results) for each in story.limits] == [(1, 12)] and not story.phases


def test_late_evidence_changes_a_first(memory):
    memory.ingest(said("b", "02-01", "Hello."))
    run_steps(memory, "03-01", *stage.STEPS)
    memory.ingest(said("a", "01-01", "Hello earlier."))
    run_steps(memory, "03-02", *stage.STEPS)
    assert column(memory, "SELECT id FROM self_episodes") == ["a", "a"]


def test_the_gate_refuses_what_the_core_must_never_derive(memory):
    memory.ingest(said("m", "01-05", "Hello."))
    at = parse_time(noon("01-06"))
    planted = [
        Item(id="s", kind="surprise", occurred_at=at, target="m", body={"error": 1.5}),
        Item(id="w", kind="world_model", occurred_at=at),
        Item(id="i", kind="self", occurred_at=at, needs_any=["m"], body={"episodes": [{"id": "invented"}]}),
    ]
    assert refused_by(memory, items=planted) == {
        "bodies_fit_their_kind",
        "surprises_are_shares",
        "the_world_model_names_its_inputs",
        "the_story_cites_its_episodes",
    }


def test_the_gate_refuses_a_frame_as_evidence_and_a_teacher_as_the_user(memory):
    at = parse_time(noon("01-06"))
    frame = Item(id="f", kind="frame", occurred_at=at, origin="agent", text="I imagined it")
    answer = Item(id="a", kind="answer", occurred_at=at, origin="person", actor="mei", body={"teacher": "fake"})
    body = {"teacher": "fake", "answer": "It is 12 [#m].", "topic": "general", "briefed": True}
    uncited = Item(id="u", kind="answer", occurred_at=at, origin="teacher", actor="teacher:fake", body=body)
    memory._session.record("observe", frame, answer, uncited)
    memory.sleep(direct=True, quick=True)
    assert set(column(memory, "SELECT check_name FROM quarantine")) == {
        "answers_from_memory_cite_it",
        "frames_are_not_evidence",
        "teachers_speak_as_themselves",
    }


def test_a_large_space_retells_its_story_after_a_while(memory, monkeypatch):
    monkeypatch.setattr(biography, "_LARGE", 5)
    memory.ingest([said(f"m{n}", "01-01", f"Note {n}") for n in range(20)])
    run_steps(memory, "01-02", stage.refresh_self)
    memory.ingest(said("new", "01-02", "Hello.", actor="bo"))
    for day, told in (("01-03", False), ("01-10", True)):
        run_steps(memory, day, stage.refresh_self)
        assert ("bo" in column(memory, "SELECT subject FROM self_episodes")) is told
