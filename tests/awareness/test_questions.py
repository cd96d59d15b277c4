from fake_teacher import Raw, fake_teacher
from support import claimed, column, event, said, sleep

from slowwave import Awareness
from slowwave.explorer.ledger import MENU, PAGE, Ledger, Scope

DISPUTE = [
    claimed("a", "01-05", "timezone", "CET", subject="team"),
    claimed("b", "01-06", "timezone", "EST", "bo", "team"),
]


def statuses(memory):
    return column(memory, "SELECT status FROM questions ORDER BY occurred_at")


def test_a_contested_belief_is_put_to_the_person_once(memory, home):
    memory.ingest(DISPUTE)
    with fake_teacher(home, "CET") as requests:
        first, second = memory.think(steps=3), memory.think(steps=3)
    [question] = second.questions
    assert 'mei says "CET"' in question.text and 'bo says "EST"' in question.text and not requests
    assert [frame.action for frame in first.frames + second.frames] == ["inquire", *["rest"] * 5]
    assert column(memory, "SELECT result FROM frames") == ["referred"]


def test_a_question_whose_gap_has_closed_is_moot(memory, reflect):
    memory.ingest(DISPUTE)
    memory.think(steps=0)
    memory.ingest(event("retract", "r", "01-07", actor="bo", target="b"))
    assert reflect()["questions_closed"] == 1
    assert statuses(memory) == ["moot"] and memory.think(steps=1).questions == []


def test_a_persons_answer_counts_at_once_and_a_dismissed_question_stays_away(memory, reflect):
    parked, other = memory.ask("Where did I park?").question, memory.recall_failed("the wifi name").id
    memory.review_accept(parked, note="Level three of the harbour garage")
    memory.review_reject(other)
    found = memory.ask("Where did I park?")
    assert (found.answer, found.source) == ("Level three of the harbour garage", "person")
    memory.recall_failed("the wifi name")
    assert statuses(memory) == ["answered", "dismissed"] and memory.think(steps=1).questions == []
    reflect()
    assert "answer" in [item.kind for item in memory.recall("harbour garage").items]


def test_the_recall_that_failed_most_is_asked_first_and_its_answer_is_kept(memory, home):
    for query in ("boiling point of lead", "melting point of tin", "melting point of tin"):
        memory.recall_failed(query)
    assert memory.recall("melting point of tin").items == []
    with fake_teacher(home, "232 degrees") as requests:
        thought = memory.think(steps=1)
    assert requests[0].endswith("melting point of tin")
    assert [question.text for question in thought.questions] == ["boiling point of lead"]
    [episode] = memory.sql("SELECT *, (change->>'budget_spent')::DOUBLE AS spent FROM frames").rows
    assert (episode["teacher"], episode["result"], episode["spent"]) == ("fake", "answered", 0.01)
    assert [(item.id, item.validity) for item in memory.recall("melting tin").items] == [(episode["answer"], "current")]


def test_a_teacher_that_does_not_know_or_is_down_is_not_pestered(memory, home):
    memory.recall_failed("melting point of tin")
    memory.recall_failed("boiling point of lead")
    with fake_teacher(home, lambda request: "UNKNOWN" if "melting" in request else Raw(status=400)) as requests:
        memory.think(steps=5)
        thought = memory.think(steps=5)
    assert len(requests) == 2
    assert {q.text[:7]: q.route for q in thought.questions} == {"melting": "person", "boiling": "teacher"}


def test_an_error_recurs_only_across_experiences(memory, practise):
    practise([("book", True)] * 5, [("book", True)])
    assert Awareness(memory).questions() == []
    practise([("book", True)])
    [question] = Awareness(memory).questions()
    assert question.gap == "recurring_error" and "no seats" in question.text and len(question.sources) == 3


def test_a_surprise_that_the_model_has_seen_before_is_put_to_the_model(memory, practise, reflect):
    practise(*[[("search", False)] * 10] * 2, [("search", True)] * 3)
    reflect()
    [frame] = memory.think(steps=1).frames
    assert frame.answer.source == "world_model" and "failed 3 of its last 23" in frame.answer.answer
    assert statuses(memory) == ["answered"] and "answer" not in column(memory, "SELECT kind FROM evidence")


def test_one_past_surprise_is_no_question_but_one_in_a_second_session_is(memory, practise, reflect):
    for expected in ([], ["surprise"]):
        practise(*[[("search", False)] * 10] * 3, [("search", True)])
        reflect()
        assert [question.gap for question in memory.think(steps=0).questions] == expected


def test_a_summary_overtaken_by_late_evidence_raises_a_question(memory):
    memory.ingest(said("a", "01-06", "We decided to fire the kiln at 1240 degrees."))
    sleep(memory, "01-20")
    assert memory.think(steps=0).questions == []
    memory.ingest(said("late", "01-07", "The kiln cracked."))
    assert [(q.gap, "2025-W02" in q.text) for q in memory.think(steps=0).questions] == [("stale_summary", True)]


def test_open_questions_are_capped_and_the_rest_wait_their_turn(memory):
    memory.policy({"awareness.open_questions": 2})
    memory.ingest([{**claim, "id": f"{claim['id']}{n}", "subject": f"team {n}"} for n in range(3) for claim in DISPUTE])
    first, _ = memory.think(steps=0).questions
    memory.retract(first.sources[0])
    memory.think(steps=0)
    assert statuses(memory).count("open") == 2 and len(statuses(memory)) == 3


def test_forgetting_a_source_erases_the_question_and_the_answer_that_quote_it(memory, home, practise):
    practise(*[[("book", True)]] * 3)
    mind = Awareness(memory, teachers={"agent": lambda question: "Try the quokka fare."})
    [question] = mind.questions()
    assert mind.step().result == "answered"
    assert memory.forget(question.sources[-1], yes=True).status == "completed"
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"quokka" not in stored and b"HAT2" not in stored


def test_an_unexplained_page_is_put_to_a_teacher(memory):
    ledger = Ledger(memory._session, Scope("erp", "http://127.0.0.1", "clerk"))
    ledger.put(PAGE, "p", title="Shipments", present=True)
    ledger.put(MENU, "m", path=["Stock", "Shipments"], page="p", type="page", present=True)
    ledger.flush()
    frame = Awareness(memory, teachers={"manual": lambda _: "It lists goods in transit."}).step()
    assert '"Stock > Shipments" of the application erp' in frame.text and frame.result == "answered"


def test_a_question_whose_answer_was_wrong_is_open_again(memory, home):
    first = memory.recall_failed("melting point of quokkaite").id
    wrong = Awareness(memory, teachers={"bluffer": lambda _: "9 degrees"}).step().answer
    memory.rate(wrong.id, correct=False)
    assert statuses(memory) == ["reopened", "open"]
    again = memory.ask("melting point of quokkaite").question
    memory.review_accept(again, note="232 degrees")
    assert again != first and memory.ask("melting point of quokkaite").answer == "232 degrees"
    assert memory.forget(first, yes=True).status == "completed"
    assert not any(b"quokkaite" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_long_lived_core_sees_a_new_gap_when_asked(memory):
    assert (mind := Awareness(memory)).questions() == []
    memory.ingest(DISPUTE)
    assert [question.gap for question in mind.questions()] == ["contested"]


def test_a_question_dismissed_a_moment_ago_is_not_sent(memory):
    asked, id = [], memory.recall_failed("melting point of tin").id
    assert (mind := Awareness(memory, teachers={"chemist": asked.append})).questions()
    memory.review_reject(id)
    assert mind.step().answer is None and not asked


def test_two_facts_that_contradict_each_other_are_put_to_the_person(memory):
    memory.ingest(
        said("a", "01-06", "I wrote a sourdough cookbook."),
        said("b", "01-07", "I've never written a sourdough cookbook."),
    )
    sleep(memory, "01-08")
    [question] = memory.think(steps=1).questions
    assert question.gap == "contested_fact" and "never written" in question.text
