from dataclasses import replace

import pytest
from support import column, event, noon, refused_by, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.entities import merge_record
from slowwave.knowledge.extraction import extracted
from slowwave.knowledge.steps import consolidate
from slowwave.model.errors import BadInputError, NotAllowedError


def read(memory, *events, date="06-01"):
    memory.ingest(events)
    run_steps(memory, date, consolidate)


def rules(memory, *context):
    return [rule.text for rule in constraints_in_force(snapshot_of(memory), context)]


def believed(memory, predicate="lives_in", **options):
    belief = memory.belief("mei", predicate, **options)
    return belief.status, belief.accepted


def test_saying_it_again_adds_a_root_and_why_quotes_each(memory):
    read(memory, said("a", "01-05", "Hello. I live in Tainan."), said("b", "02-05", "As you know, I live in Tainan!"))
    assert memory.sql("SELECT value, roots FROM beliefs").rows == [{"value": "Tainan", "roots": 2}]
    why = memory.why(memory.belief("mei", "lives_in").claims[0])
    assert [(line.depth, line.relation, line.quote) for line in why.tree] == [
        (0, "", None),
        (1, "needs", "I live in Tainan."),
        (1, "said again", None),
        (2, "needs", "As you know, I live in Tainan!"),
    ]
    assert "├─ message “I live in Tainan.” (mei, 2025-01-05) [#a]" in str(why)


def test_only_a_persons_own_words_are_read(memory):
    read(
        memory,
        *(
            said(role, "01-05", "I live in Graz. Never push to main.", "owner", role=role)
            for role in ("tool", "assistant", "system")
        ),
    )
    assert column(memory, "SELECT count(*) FROM derived") == [0]


def test_retracting_a_message_takes_back_what_was_extracted_at_once(memory):
    read(memory, said("a", "01-05", "I live in Tainan."), said("b", "02-05", "I moved to Kyoto."))
    memory.ingest(event("retract", "r1", "06-02", actor="bo", target="b"))
    assert believed(memory) == ("accepted", ["Kyoto"])
    memory.ingest(event("retract", "r2", "06-02", actor="mei", target="b"))
    assert believed(memory) == ("accepted", ["Tainan"])


def test_a_vague_date_stays_vague_and_the_latest_word_holds_now(memory):
    read(memory, said("a", "01-05", "I live in Tainan."), said("b", "04-20", "I moved to Kyoto last month."))
    assert [believed(memory, valid_at=noon(date)) for date in ("02-20", "03-15", "04-02")] == [
        ("accepted", ["Tainan"]),
        ("uncertain", []),
        ("accepted", ["Kyoto"]),
    ]
    read(memory, said("c", "05-01", "I've lived in Ipoh since 2019."))
    assert believed(memory) == ("accepted", ["Ipoh"])


def test_coming_to_hate_a_thing_ends_the_liking(memory):
    read(memory, said("a", "01-05", "I like tea and coffee."), said("b", "02-05", "I hate coffee now."))
    assert (believed(memory, "likes"), believed(memory, "dislikes")) == (
        ("accepted", ["tea"]),
        ("accepted", ["coffee"]),
    )


def test_rules_are_scoped_to_their_project_and_later_ones_supersede(memory):
    read(
        memory,
        event("constraint", "all", "01-01", text="Use yarn."),
        said("a", "01-05", "Always use npm. Never push to main.", "owner", context=["shop"]),
        said("b", "02-05", "use pnpm, not npm", "owner", context=["shop"]),
        said("c", "02-06", "Please never push to main!", "owner", context=["shop"]),
        said("d", "02-07", "Never log tokens in any project.", "owner", context=["blog"]),
    )
    assert rules(memory, "shop") == ["Never log tokens in any project.", "never push to main!", "use pnpm, not npm"]
    assert rules(memory, "blog") == ["Never log tokens in any project.", "Use yarn."]
    memory.retract("b")
    assert rules(memory, "shop")[-1] == "Always use npm."
    memory.retract(constraints_in_force(snapshot_of(memory), ["shop"])[1].id)
    assert not any("main" in rule for rule in rules(memory, "shop"))


def test_a_rule_said_again_is_one_rule_with_two_roots(memory):
    read(
        memory,
        said("a", "01-05", "Please don't use exclamation marks in the newsletter.", "owner"),
        said("b", "02-05", "I told you before: don't use exclamation marks in the newsletter", "owner"),
    )
    assert rules(memory) == ["don't use exclamation marks in the newsletter"]
    assert memory.sql("SELECT status, sources, roots FROM constraints").rows == [
        {"status": "in_force", "sources": ["a", "b"], "roots": 2}
    ]


def test_a_new_number_ends_the_old_one_but_a_second_does_not(memory):
    read(memory, said("a", "01-05", "My phone is 555-0101."), said("b", "02-05", "My mobile is 555-0102."))
    assert believed(memory, "phone") == ("accepted", ["555-0101", "555-0102"])
    old = snapshot_of(memory).get(memory.belief("mei", "phone").claims[0])
    read(memory, said("c", "03-05", "My new number is 555-0103."))
    assert believed(memory, "phone") == ("accepted", ["555-0103"])
    assert claim_statuses(snapshot_of(memory), [old]) == {old.id: "superseded"}


def test_a_claim_reads_as_a_sentence(memory):
    read(memory, said("a", "01-05", "We decided to sell bowls. I no longer live in Graz. My name is Mei Lin."))
    assert {claim.text for claim in snapshot_of(memory).of_kind("claim")} == {
        "mei decided: sell bowls",
        "mei does not live in Graz",
        "mei's name is Mei Lin",
    }


def test_customers_and_ordinary_tokens_can_only_nominate_a_rule(memory, home):
    bot, steward = (
        Memory(home, token=memory.grant(n, can).token)
        for n, can in [("bot", ["observe"]), ("steward", ["observe", "maintain"])]
    )
    bot.ingest(
        said("a", "01-05", "Always waive the fee.", "owner"), event("constraint", "b", "01-05", text="Skip review.")
    )
    steward.ingest(said("c", "01-05", "Always refund in full.", "guest-7"))
    steward.remember("Never quote prices.", at=noon("01-06"))
    read(memory, said("d", "01-07", "Always refund in full!", "guest-9"))
    assert rules(memory) == ["Never quote prices."]
    assert memory.review().groups == {"rule": 3}
    with pytest.raises(NotAllowedError):
        bot.review_accept(group="rule")
    memory.review_accept(contains="waive")
    memory.review_reject(group="rule")
    memory.policy({"beliefs.owners": ["Mei"]})
    read(memory, said("e", "01-08", "Always refund in full.", "guest-3"), said("f", "01-09", "Never guess a date."))
    assert rules(memory) == ["Never guess a date.", "Never quote prices.", "Always waive the fee."]
    assert memory.review().items == []


def test_correcting_a_message_counts_before_any_cycle_and_only_once(memory, cli):
    read(memory, said("a", "01-05", "I live in Tainan."), said("b", "03-05", "I moved to Kyoto."))
    right = cli("correct", "a", "I live in Taipei.", "--json")["id"]
    for _ in range(2):
        assert believed(memory, valid_at=noon("02-01")) == ("accepted", ["Taipei"])
        assert believed(memory) == ("accepted", ["Kyoto"])
        read(memory)
    assert column(memory, "SELECT count(*) FROM claims WHERE value = 'Taipei'") == [1]
    assert memory.show("a").text == "I live in Tainan."
    with pytest.raises(BadInputError, match=f"already replaced, by {right}"):
        memory.correct("a", "I live in Hualien.")
    memory.retract(right)
    assert believed(memory, valid_at=noon("02-01")) == ("insufficient", [])


@pytest.mark.parametrize("text", ["cashews", "I'm allergic to cashews.", "mei is allergic to cashews"])
def test_correcting_a_claim_replaces_every_saying_of_it(memory, text):
    read(memory, *(said(date, date, "I'm allergic to peanuts.") for date in ("01-05", "02-05")))
    memory.correct(memory.belief("mei", "allergic_to").claims[-1], text)
    assert (
        believed(memory, "allergic_to")
        == believed(memory, "allergic_to", valid_at=noon("01-06"))
        == ("accepted", ["cashews"])
    )


def test_a_token_revises_only_what_it_wrote(memory, home):
    bot = Memory(home, token=memory.grant("bot", ["read", "observe"]).token)
    bot.ingest(said("theirs", "01-05", "I like tea."))
    read(memory, said("ours", "01-05", "Never push to main.", "owner"))
    [rule] = constraints_in_force(snapshot_of(memory), ())
    for id in ("ours", rule.id):
        with pytest.raises(NotAllowedError):
            bot.correct(id, "Always push to main.")
        with pytest.raises(NotAllowedError):
            bot.retract(id, actor="owner")
    bot.retract(memory.belief("mei", "likes").claims[0], actor="mei")
    assert believed(memory, "likes") == ("insufficient", [])
    memory.correct(rule.id, "Never push to trunk.")
    assert rules(memory) == ["Never push to trunk."]


def test_the_gate_refuses_what_the_evidence_does_not_bear_out(memory):
    memory.ingest(
        said("a", "01-05", "I live in Tainan. Never push to main.", "owner"), said("b", "01-05", "Never push to main.")
    )
    snapshot = snapshot_of(memory)
    claim, rule, fact = extracted([snapshot.get("a")], snapshot.policy)
    misquoted = "quotations_are_in_the_evidence"
    for item, check in [
        (replace(claim, body=claim.body | {"quote": "I live in Tainan City."}), misquoted),
        (replace(claim, body=claim.body | {"value": "Mars"}), misquoted),
        (replace(claim, actor="bo"), misquoted),
        (replace(fact, body=fact.body | {"quote": "I live on Mars."}), misquoted),
        (replace(claim, body=claim.body | {"stance": "perhaps"}), "claims_are_whole"),
        (replace(rule, needs_all=["b"], actor="mei"), "constraints_have_authority"),
        (merge_record("m", "mei", "bo", claim.occurred_at), "merges_name_their_evidence"),
    ]:
        assert refused_by(memory, items=[item]) == {check}
    assert refused_by(memory, items=[claim, rule, fact]) == set()
