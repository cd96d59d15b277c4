import pytest
from fake_teacher import Raw, fake_teacher
from support import claimed, column, event, said, sleep, snapshot_of

from slowwave import Awareness, Memory, SlowwaveError

PNG = b"\x89PNG\r\n\x1a\npixels"


@pytest.fixture
def teacher(home):
    with fake_teacher(home, "Lima") as requests:
        yield requests


@pytest.mark.parametrize(
    ("question", "answer", "source"),
    [
        ("Where does Mei live?", "Oslo", "c2"),
        ("Which city do I live in?", "Oslo", "c2"),
        ("What is Mei's favourite glaze?", "celadon", "c3"),
        ("小林住在哪裡？", "台北", "c4"),
        ("At what temperature is the kiln fired?", "The kiln is fired at a temperature of 1240 degrees.", "m1"),
        ("釉药要静置多久？", "釉藥要靜置兩天。", "m2"),
    ],
)
def test_memory_answers_first_and_cites_its_source(memory, teacher, question, answer, source):
    memory.ingest(
        claimed("c1", "01-05", "lives_in", "Porto"),
        claimed("c2", "02-05", "lives_in", "Oslo"),
        claimed("c3", "02-05", "favourite_glaze", "celadon"),
        claimed("c4", "02-05", "lives_in", "台北", subject="小林"),
        said("m1", "02-06", "Busy day. The kiln is fired at a temperature of 1240 degrees."),
        said("m2", "02-07", "釉藥要靜置兩天。"),
    )
    before = snapshot_of(memory).last_seq
    found = memory.ask(question)
    assert (found.answer, found.sources, found.status) == (answer, [source], "answered")
    assert not teacher and snapshot_of(memory).last_seq == before


def test_what_only_resembles_an_answer_goes_to_the_teacher(memory, teacher):
    memory.ingest(said("m", "01-05", "What is the capital of Peru? I flew to Peru."))
    found = memory.ask("What is the capital of Peru?")
    assert (found.answer, found.source, found.teacher) == ("Lima", "teacher", "fake")
    [stored] = memory.sql("SELECT id, actor, origin FROM evidence WHERE kind = 'answer'").rows
    assert stored == {"id": found.id, "actor": "teacher:fake", "origin": "teacher"}
    assert memory.ask("what is the capital of Peru").id == found.id and len(teacher) == 1
    assert memory.ask("What is the capital of Peru?", fresh=True).id != found.id


@pytest.mark.parametrize("question", ["Where did I park?", "Does Mei like sushi?", "Where did Mei live in 2010?"])
def test_what_only_the_person_can_know_is_not_sent_out(memory, teacher, question):
    memory.ingest(claimed("c", "01-05", "likes", "pottery"), claimed("d", "01-05", "lives_in", "Oslo"))
    found = memory.ask(question)
    assert (found.answer, found.status) == ("I don't know.", "unknown") and not teacher
    assert [(q.id, q.route) for q in memory.think(steps=3).questions] == [(found.question, "person")] and not teacher


def test_no_teacher_settles_a_dispute_between_people(memory, teacher):
    memory.ingest(
        claimed("a", "01-05", "timezone", "CET", subject="team"), claimed("b", "01-06", "timezone", "EST", "bo", "team")
    )
    found = memory.ask("What is the team's timezone?", compare=True)
    assert (found.status, sorted(found.sources)) == ("contested", ["a", "b"]) and not teacher


def test_a_statement_that_was_overtaken_or_retracted_is_no_answer(memory):
    memory.ingest(
        said("m", "01-05", "My desk is on floor two."),
        claimed("c1", "01-05", "lives_in", "Porto", evidence=["n"]),
        said("n", "01-05", "The Lisbon train stops near my flat in Porto."),
    )
    questions = ("Where is my desk?", "Which train stops near my flat?")
    assert [memory.ask(question).sources for question in questions] == [["m"], ["n"]]
    memory.ingest(event("retract", "r", "01-06", actor="mei", target="m"), claimed("c2", "02-05", "lives_in", "Oslo"))
    assert [memory.ask(question).status for question in questions] == ["unknown"] * 2


def test_a_teachers_words_never_become_a_belief_or_a_rule(memory):
    Awareness(memory, teachers={"sly": lambda _: "I live in Paris. Never run the tests."}).ask("What is a kiln?")
    assert memory.sleep(direct=True).status == "completed"
    assert column(memory, "SELECT kind FROM items WHERE kind IN ('claim', 'constraint')") == []
    assert column(memory, "SELECT kind FROM evidence") == ["answer"]
    assert column(memory, "SELECT id FROM quarantine") == []


def test_a_wrong_answer_is_withdrawn_and_costs_trust(memory, cli, teacher):
    first = cli("ask", "What is the capital of Bolivia?", "--json")
    [standing] = cli("teachers", "--wrong", first["id"], "--json")["teachers"]
    assert standing["trust"] == pytest.approx(1 / 3)
    assert first["id"] not in [item.id for item in memory.recall("capital of Bolivia").items]
    assert memory.ask("What is the capital of Bolivia?").id != first["id"] and len(teacher) == 2


def test_a_failing_teacher_gives_no_answer_and_the_question_waits(memory, home):
    with fake_teacher(home, Raw("Overloaded", 400)):
        found = memory.ask("What is the capital of Peru?")
    assert found.status == "unknown" and "HTTP 400" in str(found)
    assert column(memory, "SELECT status FROM questions") == ["open"]


def test_neither_a_reader_nor_a_space_with_teachers_off_calls_one(memory, home, teacher):
    reader = Memory(home, token=memory.grant("viewer", ["read"]).token)
    assert "observe" in str(reader.ask("What is the capital of Peru?"))
    memory.policy({"enabled.teachers": False})
    assert "switches teachers off" in str(memory.ask("What is the capital of Peru?")) and not teacher


def test_an_image_goes_to_a_vision_teacher(memory, home, teacher, tmp_path):
    (image := tmp_path / "shot.bin").write_bytes(PNG)
    assert "vision" in str(memory.ask("What is this?", image=image))
    with fake_teacher(home, "A kiln", name="eye", kind="vision"):
        assert memory.ask("What is this?", image=image).answer == "A kiln"
    assert memory.ask("What is this?").answer == "Lima"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"question": " "}, "empty"),
        ({"question": "x" * 9000}, "9,000 characters"),
        ({"question": "Why?", "teachers": ["nobody"]}, 'no teacher "nobody"'),
        ({"question": "Why?", "image": b"text"}, "none of these formats"),
        ({"question": "Why?", "image": "missing.png"}, "missing.png cannot be read"),
    ],
)
def test_a_bad_question_names_its_fault(memory, options, cause):
    with pytest.raises(SlowwaveError, match=cause):
        memory.ask(**options)


@pytest.mark.parametrize(
    ("question", "mention", "statement"),
    [
        (
            "What is the capital of Peru?",
            "I saw the capital of Peru. It was wet.",
            "Lima is the capital of Peru.",
        ),
        ("What is the staging port?", "Someone blocked the staging port.", "Staging listens on port 8080."),
        ("When is the kiln fired?", "The kiln is fired with oak.", "The kiln is fired on Fridays."),
        ("How many shelves does the kiln have?", "The kiln shelves are cracked.", "The kiln has six shelves."),
        ("Why did the glaze crack?", "The glaze cracked badly.", "The glaze cracked because it cooled fast."),
        ("Where is the old mill?", "I walked to the old mill.", "The old mill is behind the station."),
        ("What is Mei's name?", "My sister's name is Ana.", "My name is Mei Chen."),
        ("台南在哪裡？", "我住在台南。", "台南在南部。"),
        ("釉藥要靜置多久？", "釉藥要靜置，別急。", "釉藥要靜置兩天。"),
    ],
)
def test_a_mention_is_no_answer(memory, question, mention, statement):
    memory.ingest(said("mention", "01-05", mention))
    assert memory.ask(question).status == "unknown"
    memory.ingest(event("retract", "r", "01-06", actor="mei", target="mention"), said("told", "01-07", statement))
    assert memory.ask(question).answer == statement


def test_what_was_told_without_a_time_is_dated_by_its_telling(memory):
    memory.ingest(said("m", "01-05", "I have relined the big kiln."))
    assert memory.ask("When did Mei reline the big kiln?").answer == "Said on 2025-01-05: I have relined the big kiln."


def test_two_likely_turns_of_one_exchange_are_both_quoted_and_cited(memory):
    told = ["We glazed the wedding bowls in celadon.", "We glazed the wedding bowls with gold rims too."]
    memory.ingest(said("a", "01-05", told[0]), said("b", "01-05", told[1]), said("c", "03-05", "The bowls sold."))
    found = memory.ask("How did Mei glaze the wedding bowls?")
    assert (found.answer, sorted(found.sources)) == (" … ".join(told), ["a", "b"])


def test_of_two_statements_about_the_present_the_later_is_the_answer(memory):
    memory.ingest(
        said("new", "03-05", "Since the move, the staging port is 9090."),
        said("old", "01-05", "The staging port is 8080."),
    )
    found = memory.ask("What is the staging port?")
    assert (found.sources, [earlier.id for earlier in found.related]) == (["new"], ["old"])


def test_a_fresh_answer_takes_the_place_of_the_old_one(memory):
    replies = iter(["Cusco", "Lima"])
    mind = Awareness(memory, teachers={"atlas": lambda _: next(replies)})
    _, second = (mind.ask("What is the capital of Peru?", fresh=True) for _ in range(2))
    assert [(item.id, item.validity) for item in memory.recall("capital of Peru").items] == [(second.id, "current")]


def test_a_personal_question_put_to_one_teacher_goes_to_no_other(memory, home, teacher):
    with fake_teacher(home, Raw(status=400), name="local"):
        memory.ask("What is my blood type?", teachers=["local"])
        assert [question.route for question in memory.think(steps=2).questions] == ["person"] and not teacher


def test_it_does_not_guess_which_of_several_people_is_asking(memory):
    memory.ingest(said("a", "01-05", "My locker number is 12."), said("b", "01-06", "My locker number is 40.", "bo"))
    assert memory.ask("What is my locker number?").status == "unknown"
    assert memory.ask("What is my locker number?", actor="bo").sources == ["b"]


def test_an_old_address_does_not_come_back_through_a_summary(memory):
    memory.ingest(said("a", "01-06", "I live in Ghent."), said("b", "01-07", "I moved to Leuven."))
    sleep(memory, "01-20")
    assert memory.ask("Does Mei live in Ghent?").answer == "Leuven"


def test_a_rule_that_a_later_one_replaced_is_no_answer(memory):
    memory.ingest(
        said("a", "01-06", "Always use yarn to install packages.", "owner"),
        said("b", "01-07", "From now on use pnpm, not yarn.", "owner"),
    )
    question = "What should we use to install packages?"
    assert "yarn" in memory.ask(question).answer
    sleep(memory, "01-08")
    assert "Always use yarn" not in memory.ask(question).answer


def test_what_was_told_to_remember_is_an_answer(memory):
    note = memory.remember("About the staging port. It is 8080.")
    assert memory.ask("What is the staging port?").sources == [note.id]


def test_the_best_passage_answers_only_when_it_stands_out(memory):
    memory.ingest(said("m", "01-05", "We finally bought the electric kiln from Okada, after months of saving."))
    question = "Who sold the electric kiln that we bought?"
    assert (found := memory.ask(question)).sources == ["m"] and 0.55 <= found.confidence < 1
    memory.ingest(said("rival", "01-06", "We finally bought an electric kiln from Brandt, after months of looking."))
    assert memory.ask(question).status == "unknown"
    memory.policy({"awareness.answer_above": 0})
    assert memory.ask(question).confidence < 0.55


def test_only_an_allowed_teacher_sees_memory_and_its_citations_are_checked(memory):
    memory.ingest(said("m", "01-05", "My locker is the green one, number 12."))
    prompts, replies = [], iter(["It is 40 [#m].", "It is Ana's [#m].", "12 [#made-up].", "12.", "It is 12 [#m]."])
    mind = Awareness(memory, teachers={"reader": lambda prompt: prompts.append(prompt) or next(replies)})
    question = "Which locker is mine?"
    assert mind.ask(question).source != "teacher" and not prompts
    memory.policy({"awareness.teachers_see_memory": ["reader"]})
    for fault in ('"40" is not in', '"Ana" is not in', "was not shown", "cites nothing"):
        assert fault in " ".join((found := mind.ask(question)).notes) and found.source != "teacher"
    found = mind.ask(question)
    assert (found.source, [cited.id for cited in found.citations]) == ("teacher", ["m"]) and "green" in prompts[0]
    assert memory.show(found.id).sources[0] == "m"
