import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_teacher import Raw, fake_teacher
from support import snapshot_of

from slowwave.teachers.panel import TEMPLATES, Panel
from slowwave.teachers.questions import agree, is_personal, question_key, topic_of
from slowwave.teachers.record import learned_trust
from slowwave.teachers.trust import Result, Trust


def saying(**answers):
    return {name: lambda _, answer=answer: answer for name, answer in answers.items()}


def scores(found):
    return {opinion.teacher: opinion.score for opinion in found.opinions}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Canberra", "The capital of Australia is **Canberra**.", True),
        ("Canberra", "Canberra, not Sydney.", True),
        ("Canberra", "It is not Canberra.", False),
        ("The capital of Australia is Sydney.", "The capital of Australia is Canberra.", False),
        ("South Korea", "North Korea", False),
        ("1,000", "It is 1000.", True),
        ("About 3.14 metres in length", "About 3.15 metres in length", False),
        ("-4", "4", False),
        ("A", "B", False),
        ("臺北", "答案是台北。", True),
        ("台北市", "台南市", False),
    ],
)
def test_answers_agree_by_what_they_say(one, other, same):
    assert agree(one, other, "What is the capital of Australia?") is same


def test_questions_are_told_apart():
    assert question_key("What is 2+2?") == question_key(" what is  2+2") != question_key("What is 2-2?")
    assert [topic_of(q) for q in ("What is 2+2?", "為什麼編譯失敗？", "Who wrote Emma?")] == [
        "number",
        "error",
        "general",
    ]
    assert all(map(is_personal, ["Where do I live?", "What is our deploy key called?", "我住在哪裡？"]))
    assert not any(map(is_personal, ["How do I sort a list?", "Tell me the capital of the US", "告訴我法國的首都"]))
    assert not any(map(is_personal, ["Can I await in a lambda?", "Why do I get a KeyError?", "我應該用哪個函式庫？"]))


def test_routing_finds_the_best_teacher_of_each_topic_and_follows_a_swap():
    chance, trust, picked = random.Random(1), Trust(), []
    for number in range(800):
        topic = ("code", "general")[number % 2]
        best = "a" if (topic == "code") == (number < 400) else "b"
        name = trust.rank(["a", "b", "c"], topic, chance)[0]
        trust.add(Result(name, topic, "plain", chance.random() < (0.9 if name == best else 0.4)))
        picked.append(name == best)
    assert sum(picked[200:400]) > 170 and sum(picked[600:]) > 170


def test_the_template_that_works_is_learned(memory, home):
    def reply(request):
        return "Six sevens.\n**Answer:** 42" if TEMPLATES["reasoned"] in request else "41"

    with fake_teacher(home, reply):
        panel = Panel(memory._session, rule=lambda _, answer: answer == "42")
        found = [panel.consult(f"Sum {number}?", "number") for number in range(20)]
    assert sum(each.chosen is not None for each in found[10:]) >= 9


def test_the_majority_wins_and_the_views_show_the_trust_that_routing_uses(memory):
    panel = Panel(memory._session, saying(wrong="Sydney", one="Canberra", two="It is Canberra.", mute=None))
    for topic in ("general", "number", "general"):
        found = panel.consult("Capital?", topic, compare=True)
        assert "Canberra" in found.chosen.text and not found.disputed
    assert scores(found) == {"wrong": 0, "one": 1, "two": 1, "mute": 0.4}
    trust = learned_trust(snapshot_of(memory))
    overall, by_topic = memory.sql("FROM teachers").rows, memory.sql("FROM teacher_trust").rows
    assert (len(overall), len(by_topic)) == (4, 8)
    assert all(row["trust"] == pytest.approx(trust.of(row["name"])) and row["calls"] == 3 for row in overall)
    assert all(row["trust"] == pytest.approx(trust.of(row["teacher"], row["topic"])) for row in by_topic)


def test_a_tie_moves_no_trust(memory):
    found = Panel(memory._session, saying(a="Sydney", b="Canberra")).consult("Capital?", "general", compare=True)
    assert found.disputed and scores(found) == {"a": None, "b": None}


def test_a_rule_or_a_judge_outranks_the_majority(memory, home):
    teachers = saying(a="Sydney", b="Sydney", c="Canberra")
    ruled = Panel(memory._session, teachers, lambda _, answer: answer == "Canberra")
    with fake_teacher(home, lambda request: {"score": float("Canberra" in request)}, role="judge"):
        for panel in (ruled, Panel(memory._session, teachers)):
            found = panel.consult("Capital?", "general", compare=True)
            assert (found.chosen.teacher, scores(found)) == ("c", {"a": 0, "b": 0, "c": 1})


def test_single_mode_asks_one_teacher_unless_it_has_no_answer(memory, home):
    assert len(Panel(memory._session, saying(a="x", b="y")).consult("Which?", "general").opinions) == 1
    with fake_teacher(home, Raw(status=400)):
        panel = Panel(memory._session, saying(unsure="I don't know.", sure="Lima"))
        assert {panel.consult(f"Capital {n}?", "general").chosen.text for n in range(4)} == {"Lima"}


def test_a_teacher_gets_only_the_questions_of_its_kind_and_role(memory, home):
    with fake_teacher(home, name="coder", kind="code"), fake_teacher(home, name="night", role="cycle"):
        panel = Panel(memory._session, saying(any="x"))
    assert [panel.able(topic) for topic in ("general", "error", "image")] == [["any"], ["coder", "any"], []]


def test_the_daily_cap_holds_across_callers_at_once(memory):
    memory.policy({"awareness.daily_calls": 5})
    asked = []

    def consult(number):
        return Panel(memory._session, {"a": asked.append, "b": asked.append}).consult(
            f"{number}?", "general", compare=True
        )

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(consult, range(6)))
    assert len(asked) == 5 and sum(each.spent for each in found) == 4


def test_a_check_names_the_teacher_that_does_not_answer(cli, home):
    with fake_teacher(home, "ready", name="good"), fake_teacher(home, Raw("No such model", 404), name="bad"):
        shown = cli("teachers", "--check", exits=1).output
    assert "good: answers" in shown and "check base_url and model" in shown and "No such model" in shown
