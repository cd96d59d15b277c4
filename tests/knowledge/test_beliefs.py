import pytest
from support import claimed, event, noon, run_steps, said, snapshot_of

from slowwave.knowledge import reconciliation
from slowwave.knowledge.beliefs import claim_statuses, conflicts


def held(memory, predicate="lives_in", on=None, subject="mei", **options):
    belief = memory.belief(subject, predicate, valid_at=on and noon(on), **options)
    return belief.status, sorted(belief.accepted)


def lives(id, date, place, **fields):
    return claimed(id, date, "lives_in", place, **fields)


def test_there_and_back_again_is_three_periods(memory):
    memory.ingest(lives("a", "01-05", "Tainan"), lives("b", "03-05", "Kyoto"), lives("c", "05-05", "tainan"))
    assert [held(memory, on=date)[1] for date in ("01-04", "01-05", "03-05", "05-05")] == [
        [],
        ["Tainan"],
        ["Kyoto"],
        ["tainan"],
    ]
    spells = memory.history("Mei").spells
    assert [(s.value, s.status, s.until and s.until.month) for s in spells] == [
        ("Tainan", "superseded", 3),
        ("Kyoto", "superseded", 5),
        ("tainan", "accepted", None),
    ]


def test_an_old_claim_that_arrives_late_displaces_nothing(memory):
    memory.ingest(lives("new", "03-05", "Kyoto"))
    memory.ingest(lives("old", "01-05", "Tainan"), lives("told-late", "06-01", "Ipoh", valid_from=noon("02-01")))
    assert [held(memory, on=date)[1] for date in ("01-06", "02-02", "07-01")] == [["Tainan"], ["Ipoh"], ["Kyoto"]]


def test_retracting_a_move_restores_the_old_address(memory):
    memory.ingest(lives("a", "01-05", "Tainan"), lives("b", "03-05", "Kyoto"))
    memory.ingest(event("retract", "r", "03-09", actor="mei", target="b"))
    assert held(memory) == ("accepted", ["Tainan"])
    assert held(memory, at=noon("03-07")) == ("accepted", ["Kyoto"])


def test_a_period_leaves_out_its_end(memory):
    memory.ingest(lives("a", "01-05", "Tainan", valid_until=noon("02-01")))
    assert (held(memory, on="01-31")[0], held(memory, on="02-01")[0]) == ("accepted", "insufficient")


def test_undated_claims_follow_the_order_of_their_lines(memory):
    places = ("Tainan", "Kyoto", "Ipoh", "Graz")
    memory.ingest(
        {"type": "claim", "actor": "mei", "subject": "mei", "predicate": "lives_in", "value": p} for p in places
    )
    assert held(memory) == ("accepted", ["Graz"])


def test_a_disagreement_is_contested_until_the_policy_ranks_the_actors(memory):
    memory.ingest(lives("a", "01-05", "Tainan"), lives("b", "02-05", "Kyoto", actor="hr"))
    assert held(memory) == ("contested", [])
    assert memory.sql("SELECT DISTINCT status FROM beliefs").rows == [{"status": "contested"}]
    assert held(memory, on="01-06") == ("accepted", ["Tainan"])
    memory.policy({"beliefs.precedence": ["HR"]})
    belief = memory.belief("mei", "lives_in")
    assert (belief.accepted, belief.precedence, belief.basis.policy_version) == (["Kyoto"], ["hr"], 1)
    assert "precedence" in str(belief)
    assert conflicts(snapshot_of(memory)) == []
    memory.policy({"beliefs.precedence_for": {"lives_in": ["mei"]}})
    assert held(memory) == ("accepted", ["Tainan"])


def test_a_denial_contests_one_value_or_ends_ones_own(memory):
    memory.ingest(claimed(value, "01-05", "likes", value) for value in ("tea", "jazz", "rain"))
    memory.ingest(claimed("no", "02-05", "likes", "Tea", actor="bo", stance="reject"))
    memory.ingest(claimed("over", "02-05", "likes", "rain", stance="reject"))
    assert held(memory, "likes") == ("contested", ["jazz"])
    assert held(memory, "likes", on="01-06") == ("accepted", ["jazz", "rain", "tea"])
    assert [str(conflict) for conflict in conflicts(snapshot_of(memory))] == ["mei likes: tea (mei) or not tea (bo)"]


def test_a_narrower_context_outranks_and_ends_nothing(memory):
    memory.ingest(
        claimed("trip", "01-05", "timezone", "JST", context=["japan", "work"]),
        claimed("home", "02-05", "timezone", "CET"),
    )
    assert held(memory, "timezone", context=["work"]) == ("accepted", ["CET"])
    assert held(memory, "timezone", context=["work", "japan", "rail"]) == ("accepted", ["JST"])
    assert "--context japan --context work" in str(memory.belief("mei", "Timezone"))


def test_a_belief_on_invalid_support_is_uncertain_unless_it_has_another_root(memory):
    memory.ingest(said("m", "01-05", "Form, page 2"), lives("a", "01-05", "Tainan", evidence=["m"]))
    memory.retract("m")
    assert held(memory) == ("uncertain", [])
    memory.ingest(lives("b", "01-09", "Tainan"))
    assert held(memory) == ("accepted", ["Tainan"])


def test_each_claim_has_a_status(memory):
    memory.ingest(
        lives("superseded", "01-05", "Tainan"),
        lives("accepted", "02-05", "Kyoto"),
        lives("retracted", "03-05", "Ipoh"),
        lives("uncertain", "03-05", "Graz", valid_from="2099-01-01"),
        claimed("contested", "01-05", "likes", " Café  Noir"),
        claimed("denial", "01-05", "likes", "CAFÉ NOIR", actor="bo", stance="reject"),
        event("retract", "r", "03-06", actor="mei", target="retracted"),
    )
    snapshot = snapshot_of(memory)
    for status in ("superseded", "accepted", "retracted", "uncertain", "contested"):
        assert claim_statuses(snapshot, [snapshot.get(status)]) == {status: status}


@pytest.mark.parametrize("slept", [False, True])
def test_conflicts_are_found_in_any_context_and_through_merges(memory, slept):
    memory.ingest(
        claimed("a", "01-05", "timezone", "CET", subject="crew", context=["berlin"]),
        claimed("b", "01-05", "timezone", "EET", subject="crew", actor="bo"),
        claimed("c", "01-05", "timezone", "WET", subject="crew", actor="cy", context=["berlin"]),
        lives("d", "01-05", "Tainan"),
        lives("e", "01-05", "Kyoto", subject="M. Chen", actor="bo"),
    )
    if slept:
        run_steps(memory, "01-06", *reconciliation.STEPS)
    assert [(c.context, c.values) for c in conflicts(snapshot_of(memory))] == [(["berlin"], ["CET", "WET"])]
    memory.merge("M. Chen", "mei")
    assert [c.values for c in conflicts(snapshot_of(memory))] == [["CET", "WET"], ["Kyoto", "Tainan"]]
