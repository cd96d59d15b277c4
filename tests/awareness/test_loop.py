from dataclasses import asdict
from datetime import timedelta
from itertools import islice
from threading import Event

import pytest
from fake_teacher import fake_teacher
from support import column, event, noon, said

from slowwave import AXES, Awareness, Signal, Urge
from slowwave.awareness.body import Machine, Sensors
from slowwave.awareness.frames import compete
from slowwave.awareness.inquiry import Inquiry
from slowwave.model.times import now, parse_time
from slowwave.upkeep.retention import reasons_to_spare
from slowwave.warehouse import inbox
from slowwave.warehouse.snapshot import Snapshot

PNG, WAV = b"\x89PNG\r\n\x1a\npixels", b"RIFF\0\0\0\0WAVEsound"


def surprised(mind):
    for _ in range(6):
        mind.observe("deploy", "ok")
    mind.observe("deploy", "Error: quota", failed=True)


def stumbles_with_a_backlog(mind):
    surprised(mind)
    mind.step()


# For each axis: what happens, and the decision with the axis and without it.
DECISIONS = {
    "V": (lambda mind: mind.see(PNG), "describe", "inquire"),
    "L_ext": (lambda mind: mind.listen(WAV), "transcribe", "inquire"),
    "T": (lambda mind: [mind.hear("Lunch was good."), mind.hear("緊急：網站掛了，怎麼辦？")], "answer", "remember"),
    "A": (lambda mind: mind.intend("search"), "proceed", "inquire"),
    "R": (lambda mind: None, "inquire", "rest"),
    "S": (surprised, "wonder", "inquire"),
}


def without(axis):
    return {name: read for name, read in AXES.items() if name != axis}


@pytest.mark.parametrize("axis", DECISIONS)
def test_removing_an_axis_changes_a_decision(memory, axis):
    happen, whole, lacking = DECISIONS[axis]
    for axes, action in ((without(axis), lacking), (AXES, whole)):
        memory.recall_failed(f"a gap for {len(axes)} axes")
        happen(mind := Awareness(memory, axes=axes))
        frame = mind.step()
        assert frame.action == action
    assert axis in frame.focus and max(frame.axes, key=frame.axes.get) == axis


def test_without_its_body_it_works_on_under_load(memory):
    memory.recall_failed("melting point of tin")
    modes = [
        Awareness(memory, axes=axes, sensors=lambda: Machine(cpu=0.99)).step().mode for axes in (AXES, without("B"))
    ]
    assert modes == ["rest", "think"]


def test_without_hypotheses_it_goes_ahead_with_a_risky_action(memory, practise, reflect):
    practise(*[[("search", False), ("book", True)]] * 2)
    reflect()

    def decision(axes, tool):
        (mind := Awareness(memory, axes=axes)).intend(tool)
        return mind.step()

    warned = decision(AXES, "book")
    assert (warned.action, warned.text, warned.hypothesis.imagined) == ("reconsider", "book failed 2 of 2 times", True)
    assert decision(without("M"), "book").action == "proceed"
    assert decision(AXES, "search").focus == ["A", "M"]


@pytest.mark.parametrize(("axes", "pursued"), [(AXES, "deploy"), (without("L_int"), "melting")])
def test_without_inner_speech_it_drops_its_train_of_thought(memory, axes, pursued):
    memory.recall_failed("melting point of tin")
    stumbles_with_a_backlog(mind := Awareness(memory, axes=axes))
    assert pursued in mind.step().text


def test_a_coalition_beats_a_stronger_single_axis_and_inhibits_it():
    ours, theirs = Urge("think", "ours"), Urge("think", "theirs")
    winner, levels = compete({"a": Signal(0.4, ours), "b": Signal(0.4, ours), "c": Signal(0.6, theirs)})
    assert winner == ours and levels["c"] < levels["a"] < 0.4


def test_input_is_answered_under_load_and_none_is_lost(memory):
    mind = Awareness(memory, sensors=lambda: Machine(memory=0.99))
    note = mind.hear("The kiln is fired on Fridays.", actor="mei")
    mind.hear("When is the kiln fired?")
    frames = [mind.step() for _ in range(3)]
    assert [frame.action for frame in frames] == ["remember", "answer", "rest"]
    assert frames[1].answer.sources == [note] and frames[1].change.readings["success_rate"] > 0
    assert frames[0].change.readings == {"backlog": 0.005} and "memory 99%" in frames[2].text
    assert memory.sql("SELECT action, about FROM frames").rows == [{"action": "remember", "about": note}]
    assert memory.sql("SELECT id, actor FROM evidence").rows == [{"id": note, "actor": "mei"}]


def test_it_rests_once_the_budget_is_spent(memory):
    memory.policy({"awareness.daily_calls": 2})
    for number in range(4):
        memory.recall_failed(f"element number {number}")
    mind = Awareness(memory, teachers={"chemist": lambda _: "Tin"})
    frames = [mind.step() for _ in range(4)]
    assert [frame.mode for frame in frames] == ["think", "think", "rest", "rest"]
    assert frames[-1].focus == ["B"] and len(mind.questions()) == 2


def test_it_brings_up_an_overdue_promise_once_and_asks_for_a_sleep_once(memory, monkeypatch):
    memory.policy({"awareness.sleep_after": 3})
    memory.ingest(said("a", "01-05", "One"), said("b", "01-05", "Two"))
    memory.ingest(event("commitment", "history", "01-05", text="Was overdue on arrival", due_at="2025-01-09"))
    with monkeypatch.context() as then:
        then.setattr(inbox, "now", lambda: parse_time(noon("01-05")))
        memory.ingest(event("commitment", "c", "01-05", text="Send the quote", due_at="2025-01-09"))
    asked = []
    mind = Awareness(memory, on_sleep=lambda: asked.append(True))
    frames = [mind.step() for _ in range(4)]
    assert [frame.action for frame in frames] == ["sleep", "remind", "rest", "rest"]
    assert asked == [True] and frames[1].about == "c"
    later = memory.think(steps=2)
    assert later.wants_sleep and [frame.action for frame in later.frames] == ["sleep", "rest"]


def test_a_result_is_tied_to_what_it_changed(memory):
    change = (mind := Awareness(memory)).observe("deploy", "Error: quota", failed=True)
    assert change.readings == {"success_rate": -0.1, "prediction_error": 0.1}
    assert column(memory, "SELECT id FROM tool_calls") == [change.about]
    assert [mind.step().change, mind.step().change] == [change, None]


def test_a_spoken_question_is_transcribed_then_answered_and_stays_the_teachers_word(memory, home):
    with fake_teacher(home, "What is the capital of Peru?", kind="speech") as requests:
        mind = Awareness(memory, teachers={"atlas": lambda _: "Lima"})
        mind.listen(WAV, actor="mei")
        assert [mind.step().action, mind.step().answer.answer] == ["transcribe", "Lima"]
    assert requests[0].path == "/v1/audio/transcriptions" and WAV in requests[0].raw
    assert set(column(memory, "SELECT origin FROM evidence")) == {"teacher"}


def test_a_host_can_add_an_axis(memory):
    mind = Awareness(memory, axes={**AXES, "battery": lambda moment: Signal(0.9, Urge("rest", "dock"))})
    for frame in islice(mind.run(period=0), 3):
        assert (frame.action, frame.focus, len(frame.axes)) == ("dock", ["battery"], 10)
    assert column(memory, "SELECT action FROM frames") == ["dock"]


def test_a_new_process_wakes_with_how_the_work_was_going(memory, practise, reflect):
    practise([("deploy", False)] * 12, [("deploy", True)] * 4)
    reflect()
    body = Awareness(memory).body
    assert body.success_rate == pytest.approx(0.8**4, abs=0.02) and body.prediction_error > 0.3


def test_the_machine_is_really_read(tmp_path):
    readings = asdict(Sensors(tmp_path / "not" / "yet")())
    assert all(0 <= value <= 1 for value in readings.values() if value is not None)
    assert readings["memory"] > 0 and readings["disk"] > 0


def test_what_is_new_passes_a_repeat_and_finds_its_place(memory):
    mind = Awareness(memory)
    first = mind.hear("The kiln is hot.")
    assert mind.step().novelty == 1
    repeat, new = mind.hear("The kiln is hot!"), mind.hear("A parcel of cobalt came.")
    passing, waiting = mind.step(), mind.step()
    assert (passing.about, waiting.about) == (new, repeat)
    assert (waiting.novelty, waiting.reading.place, waiting.reading.characters) == (0, first, 16)
    assert passing.state["T"] == [0.8, passing.novelty, 0, 0] and passing.state["V"] == [0] * 4


def test_what_was_new_or_surprising_is_more_salient_and_is_archived_later(memory):
    memory.policy({"retention.archive_after_days": 30})
    mind = Awareness(memory)
    new, repeat = mind.hear("The kiln is hot."), mind.hear("The kiln is hot!")
    expected = [mind.observe("deploy", "Error: quota", failed=True).about for _ in range(6)][-1]
    surprising, plain = (mind.observe(tool, "ok").about for tool in ("deploy", "list"))
    assert sorted(mind.step().action for _ in range(3)) == ["remember", "remember", "wonder"]
    assert [memory.show(id).salient_for for id in (new, repeat, surprising, plain, expected)] == [
        ["novelty"],
        [],
        ["surprise"],
        [],
        ["failure"],
    ]

    memory.sleep(direct=True)

    def spared(days):
        snapshot = Snapshot(memory._session.space, now() + timedelta(days=days))
        return set(reasons_to_spare(snapshot, snapshot.fetch([new, repeat, surprising, plain]).values(), "archived"))

    assert (spared(31), spared(60)) == ({new, surprising}, set())


def test_of_two_equal_matches_recall_puts_first_the_one_that_was_news(memory):
    mind = Awareness(memory)
    first, _ = mind.hear("The kiln is hot.", actor="mei"), mind.hear("The kiln is hot.", actor="bo")
    mind.step(), mind.step()
    assert memory.recall("kiln").items[0].id == first


def until_it_has(mind, action):
    return next(frame for frame in islice(mind.run(0.005, wait=False), 10_000) if frame.action == action)


def test_frames_go_on_while_a_slow_question_is_out_and_input_keeps_its_order(memory):
    released = Event()
    mind = Awareness(memory, teachers={"atlas": lambda _: released.wait(60) and "Lima"})
    asked, told = mind.hear("What is the capital of Peru?"), mind.hear("The kiln is fired on Fridays.")
    mind.hear("When is the kiln fired?")
    assert until_it_has(mind, "begin").about == asked
    mind.intend("deploy")
    assert [mind.step(wait=False).action for _ in range(2)] == ["proceed", "rest"]
    released.set()
    assert until_it_has(mind, "answer").answer.answer == "Lima"
    assert until_it_has(mind, "answer").answer.sources == [told]


def test_an_error_in_the_background_reaches_the_caller_and_the_loop_goes_on(memory, monkeypatch):
    (mind := Awareness(memory)).hear("When is the kiln fired?")
    with monkeypatch.context() as broken:
        broken.setattr(Inquiry, "ask", lambda *_: 1 / 0)
        assert mind.step(wait=False).action == "begin"
        with pytest.raises(ZeroDivisionError):
            mind.step()
    mind.hear("The kiln is hot.")
    assert [mind.step(wait=False).action, mind.step().action] == ["begin", "remember"]
