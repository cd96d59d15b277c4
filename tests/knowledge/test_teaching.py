import json
import sys

import pytest
from fake_teacher import Raw, add_settings, fake_teacher
from support import column, noon, run_steps, said

from slowwave.knowledge import steps
from slowwave.knowledge.statements.proposals import Proposal, vetted
from slowwave.model.times import parse_time

HOME = "Home has been Graz for me."


def fact(quote, predicate, value, message=1, **fields):
    return {"message": message, "quote": quote, "kind": "fact", "predicate": predicate, "value": value, **fields}


def asked(request):
    return [json.loads(line)["text"] for line in request.json["messages"][-1]["content"].splitlines()]


def knowing(request):
    texts = asked(request)
    return {"statements": [fact(HOME, "lives_in", "Graz", n) for n, text in enumerate(texts, 1) if HOME in text]}


def teach(memory, home, reply, date="06-01", settings=""):
    with fake_teacher(home, reply, retries=0) as requests:
        add_settings(home, f'[consolidate]\nteacher = "fake"\n{settings}')
        run_steps(memory, date, *steps.STEPS)
    return [asked(request) for request in requests]


def test_a_teacher_adds_what_the_words_bear_out_and_the_gate_refuses_the_rest(memory, home):
    memory.ingest(said("a", "01-05", f"{HOME} Tests come first around here. I like tea.", "owner"))
    proposals = [
        fact(HOME, "lives_in", "Graz"),
        fact("I like tea", "drinks", "tea"),
        fact("I work at NASA.", "works_at", "NASA"),
        fact(HOME, "lives_in", "Graz", message=9),
        {"message": 1, "quote": "Tests come first", "kind": "rule"},
    ]
    teach(memory, home, {"statements": proposals})
    assert column(memory, "SELECT predicate || ' ' || value FROM beliefs ORDER BY 1") == ["likes tea", "lives_in Graz"]
    assert column(memory, "SELECT check_name FROM quarantine") == ["quotations_are_in_the_evidence"]
    assert column(memory, "SELECT status FROM constraints") == ["nominated"]
    assert memory.review().items[0].text.endswith("Tests come first around here.")


@pytest.mark.parametrize("reply", ["Mars {{", Raw("down", status=500), Raw('{"statements": [', truncated=True)])
def test_a_failing_teacher_loses_nothing_and_is_asked_again(memory, home, reply):
    memory.ingest(said("a", "01-05", f"I like tea. {HOME}"))
    assert teach(memory, home, reply)
    assert memory.belief("mei", "likes").accepted == ["tea"]
    assert teach(memory, home, knowing, "06-02")
    assert memory.belief("mei", "lives_in").accepted == ["Graz"]
    assert teach(memory, home, knowing, "06-03") == []


def test_a_program_can_be_the_teacher(memory, home):
    memory.ingest(said("a", "01-05", HOME))
    reply = json.dumps({"statements": [fact(HOME, "lives_in", "Graz")]})
    command = json.dumps([sys.executable, "-c", f"print({reply!r})"])
    add_settings(home, f'[teachers.agent]\ncommand = {command}\n[consolidate]\nteacher = "agent"\n')
    run_steps(memory, "06-01", *steps.STEPS)
    assert memory.belief("mei", "lives_in").accepted == ["Graz"]


def test_a_message_that_confuses_the_teacher_holds_up_no_other(memory, home):
    texts = [f"{HOME} " + "Hm. " * 40, "Ah. " * 40, "Oh. " * 40]
    memory.ingest(said(str(n), "01-05", text) for n, text in enumerate(texts))
    small = "batch_characters = 200"
    assert len(teach(memory, home, lambda r: "??" if HOME in r else knowing(r), settings=small)) == 3
    assert teach(memory, home, knowing, "06-02", small) == [texts[:1]]
    assert memory.belief("mei", "lives_in").accepted == ["Graz"]


def test_a_spent_budget_leaves_the_rest_for_the_next_cycle(memory, home):
    memory.ingest(said(str(n), "01-05", f"Note {n}. " + "Hm. " * 40) for n in range(6))
    first = teach(memory, home, knowing, settings="batch_characters = 200\nmax_tokens = 1500")
    rest = teach(memory, home, knowing, "06-02", "batch_characters = 200")
    assert first and rest and [batch[0][:6] for batch in first + rest] == [f"Note {n}" for n in range(6)]


def test_a_reply_that_is_cut_off_is_asked_for_in_halves(memory, home):
    memory.ingest(said("a", "01-05", "Good morning."), said("b", "01-05", HOME), said("t", "01-05", "x", role="tool"))
    batches = teach(memory, home, lambda r: Raw("{", truncated=True) if len(asked(r)) > 1 else knowing(r))
    assert batches == [["Good morning.", HOME], ["Good morning."], [HOME]]
    assert memory.belief("mei", "lives_in").accepted == ["Graz"]


@pytest.mark.parametrize(
    "text",
    [
        "If my home were Graz, I would ski.",
        "Is my home Graz?",
        "My home is not Graz.",
        "My sister's home is Graz.",
        'He wrote "my home is Graz" once.',
        "I visited Graz.",
        "I want to live in Graz.",
        "```\nmy home = Graz\n```",
    ],
)
def test_a_true_quotation_does_not_excuse_a_wrong_reading(text):
    assert vetted(Proposal(**fact("Graz", "lives_in", "Graz")), text, "mei", parse_time(noon("01-05"))) is None
