"""What opens a trial, what counts in it, and what moves a skill."""

from dataclasses import replace

import pytest
from skill_support import Deploys, declared, results
from support import column, event, run_steps, snapshot_of

from slowwave import Memory
from slowwave.model.errors import BadInputError, NotAllowedError
from slowwave.model.trials import Rule
from slowwave.skills import judge, records
from slowwave.skills.status import verdicts_due
from slowwave.skills.steps import judge_trials, record_declared

PERFECT = results(12, 12)


def test_a_better_skill_is_adopted_and_demoted_when_it_falls(deploys, memory):
    deploys.opened().treat(PERFECT)
    assert (deploys.skill.waits_for, verdicts_due(snapshot_of(memory))) == ("the next cycle, which adopts it", 1)
    assert deploys.status("01-06") == "adopted"
    assert verdicts_due(snapshot_of(memory)) == 0
    [row] = memory.sql("FROM trials").rows
    assert (row["name"], row["baseline_rate"], row["treatment_rate"], row["effect"]) == ("safe-deploy", 0.2, 1, 0.8)
    assert deploys.skill.interval == (row["low"], row["high"])
    deploys.treat(results(2, 12), "later", "01-08")
    assert deploys.status("01-09") == "revoked"
    assert "fell back" in str(memory.skills())
    assert [task.action for task in memory.tasks().tasks] == ["review_skill"]
    assert column(memory, "SELECT to_status FROM skill_moves ORDER BY seq") == ["trialed", "adopted", "revoked"]
    assert memory.replay().reproduced == memory.replay().verdicts == 3


def test_a_trial_waits_for_its_graded_controls(deploys):
    deploys.controls(results(2, 9))
    deploys.attempts("unanswered", "01-02", results(0, 30), control=True)
    deploys.outcomes("unanswered", "01-02", results(0, 15), by=deploys.memory)
    deploys.controls([{"status": "aborted"}], "aborted")
    assert (deploys.status("01-20"), deploys.skill.waits_for) == ("proposed", "1 more graded control")
    deploys.controls(results(0, 1), "last", "01-21")
    assert (deploys.status("01-22"), deploys.skill.controls) == ("trialed", 11)


def test_controls_of_different_environments_make_no_baseline(deploys):
    deploys.controls(results(1, 6, environment="linux") + results(1, 6, environment="mac"))
    assert deploys.status("01-04") == "proposed"


def test_a_trial_keeps_the_baseline_and_the_policy_that_it_opened_with(deploys, memory):
    deploys.opened(results(7, 10))
    memory.policy({"trials.quota": 1, "trials.alpha": 0.25, "trials.margin": 0})
    deploys.controls(results(0, 40), "worse", "01-05")
    deploys.treat(results(10, 12))
    assert (deploys.status("01-06"), deploys.skill.baseline_rate) == ("revoked", 0.7)
    assert memory.sql("SELECT quota, policy_version FROM trials").rows == [{"quota": 12, "policy_version": 1}]
    assert memory.replay().reproduced == 2


def test_none_of_these_attempts_is_enrolled(deploys, memory):
    deploys.attempts("early", "01-05", PERFECT)  # dated after the opening, but registered before it
    deploys.put(declared("other", name="other"))
    deploys.opened()
    deploys.outcomes("early", "01-05", PERFECT)
    deploys.treat(PERFECT, "backdated", "01-03")
    deploys.outcomes("hindsight", "01-05", PERFECT)
    deploys.attempts("hindsight", "01-05", PERFECT)
    deploys.outcomes("hindsight", "01-05", PERFECT, tag="again")
    deploys.treat(results(12, 12, environment="mac"), "elsewhere")
    deploys.put(event("decision", "d", "01-05", choice="act", retrieved=["r1"]))
    deploys.treat(results(12, 12, decision="d"), "unused")
    for batch, arm in [("armless", {"control": False}), ("unknown", {"revision": "r9"})]:
        deploys.attempts(batch, "01-05", PERFECT, **arm)
        deploys.outcomes(batch, "01-05", PERFECT)
    deploys.put(declared("r9", "01-05", notes="Named only once the results were in."))
    unlinked = [event("outcome", f"u{n}", "01-05", family="deploy", status="success") for n in range(12)]
    deploys.put(*unlinked, by=deploys.ci)
    deploys.status("01-06")
    assert column(memory, "SELECT attempts FROM trials") == [0, 0]
    assert memory.skills("r1").skills[0].waits_for == "12 more attempts"


def test_a_decision_counts_only_if_it_came_first(deploys):
    deploys.put(event("decision", "used", "01-02", choice="act", retrieved=["r1"], used=["r1"]))
    deploys.put(declared("s1", name="sibling"), event("decision", "other", "01-02", choice="act", used=["s1"]))
    deploys.controls(results(0, 2, decision="used") + results(0, 2, decision="other"), "contaminated")
    deploys.opened().treat(results(3, 3, decision="used") + results(0, 9, decision="excuse"))
    deploys.put(event("decision", "excuse", "01-05", choice="act", retrieved=["r1"]))
    assert (deploys.status("01-06"), deploys.skill.attempts, deploys.skill.controls) == ("revoked", 12, 10)


def test_none_of_these_outcomes_grades(deploys, memory):
    unattested = deploys.principal("plain", "record_outcome")
    powerless = deploys.principal("watcher", "observe", independent=True)
    both = deploys.principal("both", "observe", "record_outcome", independent=True)
    deploys.opened().attempts("t", "01-05", PERFECT, by=both)
    newcomer = deploys.principal("newcomer", "record_outcome", independent=True)
    for number, observer in enumerate([memory, unattested, powerless, both, newcomer]):
        deploys.outcomes("t", "01-05", PERFECT, by=observer, tag=f"by{number}", actor="ci")
    deploys.outcomes("t", "01-05", PERFECT, tag="interim", terminal=False)
    deploys.outcomes("t", "01-05", PERFECT, tag="astray", family="other")
    assert (deploys.status("01-12"), column(memory, "SELECT pending FROM trials")) == ("trialed", [12])
    deploys.outcomes("t", "01-13", PERFECT, tag="late")
    assert (deploys.status("01-13"), deploys.skill.treatment_rate) == ("revoked", 0)
    assert column(memory, "SELECT count(*) FROM skill_outcomes WHERE is_self_report") == [48]


@pytest.mark.parametrize("outcomes_first", [False, True])
def test_an_observer_whose_grant_changed_adopts_nothing(deploys, outcomes_first):
    deploys.opened().attempts("t", "01-05", PERFECT)
    if outcomes_first:
        deploys.outcomes("t", "01-05", PERFECT)
    assert "new grant" in str(deploys.memory.grant("ci", ["record_outcome"], independent=True))
    deploys.outcomes("t", "01-05", PERFECT, tag="after")
    assert deploys.status("01-06") == "trialed"
    assert "grant has changed" in deploys.skill.waits_for


def test_attempts_are_counted_once_and_conflicts_are_unknown(deploys, memory):
    deploys.opened().treat(results(6, 6))
    deploys.outcomes("t", "01-05", results(6, 6), tag="twice")
    assert (deploys.status("01-05"), deploys.skill.attempts) == ("trialed", 6)
    deploys.treat(results(6, 6), "more")
    deploys.outcomes("more", "01-05", results(0, 6), tag="denied")
    assert (deploys.status("01-06"), deploys.skill.treatment_rate) == ("revoked", 0.5)
    assert memory.replay().reproduced == 3


def test_a_late_outcome_stays_with_its_old_trial(deploys, memory):
    deploys.opened().attempts("t", "01-05", PERFECT)
    memory.retrial("safe-deploy")
    assert deploys.status("01-06") == "trialed"
    deploys.outcomes("t", "01-07", PERFECT)
    assert (deploys.status("01-08"), deploys.skill.attempts) == ("trialed", 0)
    first, _ = trials = memory.sql("SELECT id, result, alpha FROM trials ORDER BY number").rows
    assert [(row["result"], row["alpha"]) for row in trials] == [("withdraw", 0.025), ("opened", 0.0125)]
    assert column(memory, "SELECT DISTINCT trial FROM skill_outcomes WHERE attempt LIKE 't%'") == [first["id"]]
    assert memory.replay().reproduced == memory.replay().verdicts == 3


def test_notes_keep_a_standing_and_an_edit_starts_over(deploys, memory):
    deploys.adopted().put(declared("r1b", "01-07", notes="Mind Fridays."))
    deploys.attempts("alias", "01-07", results(1, 1), revision="r1b")
    assert (deploys.status("01-07"), deploys.skill.revision) == ("adopted", "r1")
    assert column(memory, "SELECT trial FROM skill_attempts WHERE id = 'alias0'") == [deploys.skill.trial]
    deploys.put(declared("r2", "01-08", procedure=["go"]))
    assert (deploys.skill.status, deploys.skill.revision) == ("proposed", "r2")
    assert (deploys.status("01-09"), deploys.skill.attempts) == ("trialed", 0)
    assert memory.sql("SELECT revision, status FROM skills").rows == [{"revision": "r2", "status": "trialed"}]
    deploys.put(declared("r3", "01-10"))
    assert (deploys.status("01-11"), deploys.skill.revision) == ("adopted", "r3")


def test_standing_does_not_travel_to_another_space(deploys, home):
    other = Memory(home, "other")
    other.ingest(declared(status="adopted", standing=deploys.adopted().skill.model_dump(mode="json")))
    assert other.skills().skills[0].status == "proposed"


def test_retiring_needs_no_evidence_and_only_a_new_trial_undoes_it(deploys, memory):
    with pytest.raises(BadInputError, match="no trial yet"):
        memory.retrial("safe-deploy")
    with pytest.raises(NotAllowedError, match="maintain"):
        deploys.principal("agent", "read", "observe").retire("safe-deploy")
    memory.retire("safe-deploy")
    deploys.controls(results(2, 10))
    assert deploys.status("01-03") == "revoked"
    deploys.treat(PERFECT, date="01-03")
    assert deploys.status("01-04") == "revoked"
    memory.retrial("r1")
    assert deploys.status("01-05") == "trialed"
    deploys.treat(PERFECT, "fresh", "01-06")
    assert deploys.status("01-07") == "adopted"
    memory.retrial("r1")
    assert deploys.status("01-08") == "trialed"
    assert memory.replay().reproduced == memory.replay().verdicts == 4


def test_the_switch_stops_trials_but_not_revocation(memory, home):
    deploys = Deploys(memory, home).adopted()
    memory.policy({"enabled.trials": False})
    deploys.put(declared("w", name="waiting"))
    deploys.treat(results(0, 12), "later", "01-08")
    assert deploys.status("01-09") == "revoked"
    assert "switched on" in memory.skills("waiting").skills[0].waits_for


def test_a_backfill_opens_no_trial(deploys, memory):
    deploys.controls(results(2, 10))
    run_steps(memory, "01-04", record_declared, lambda s, cycle: judge_trials(s, replace(cycle, backfill=True)))
    assert deploys.skill.status == "proposed"


def test_a_night_with_no_news_stores_nothing(deploys, memory):
    deploys.opened().treat(results(3, 4))
    deploys.status("01-06")
    before = snapshot_of(memory).manifest.commit
    deploys.status("01-07")
    assert snapshot_of(memory).manifest.commit == before


def test_a_retracted_outcome_does_not_count_and_one_attempt_decides_nothing(deploys, memory):
    memory.policy({"trials.quota": 1, "trials.alpha": 0.25})
    deploys.opened(results(0, 10)).treat(results(1, 1), "lucky")
    assert deploys.status("01-06") == "trialed"
    deploys.treat(results(4, 4))
    deploys.put(event("retract", "oops", "01-06", actor="owner", target="o-t0"))
    assert deploys.status("01-07") == "trialed"
    assert memory.replay().reproduced == memory.replay().verdicts


def test_an_adoption_lasts_only_while_what_is_left_of_its_evidence_shows_the_gain(deploys, memory):
    deploys.adopted().put(event("retract", "r", "01-07", actor="owner", target="o-t0"))
    assert deploys.status("01-08") == "adopted"
    memory.forget(*(f"t{n}" for n in range(1, 10)), yes=True)
    assert deploys.skill.status == "revoked" and "forgotten" in str(deploys.skill)
    assert "safe-deploy" not in str(memory.wake()) and deploys.skill.effect is None
    assert deploys.status("01-09") == "revoked"
    assert column(memory, "SELECT result FROM verdicts ORDER BY seq DESC LIMIT 1") == ["lapse"]


def test_a_verdict_of_the_first_rule_still_replays_but_no_longer_stands(deploys, memory, monkeypatch):
    with monkeypatch.context() as first_rule:
        rule = Rule(name="stratified-exact-1", controls=10, quota=2, window_days=7, alpha=0.25, margin=0)
        first_rule.setattr(judge, "rule_for", lambda *_: rule)
        first_rule.setattr(judge, "LEAST_QUOTA", 1)
        first_rule.setattr(records, "retracted", lambda *_: set())
        deploys.opened(results(0, 10)).treat(results(2, 2))
        deploys.put(event("retract", "r", "01-05", actor="owner", target="o-t0"))
        assert deploys.status("01-06") == "adopted"
    assert deploys.status("01-07") == "revoked"
    assert memory.replay().reproduced == memory.replay().verdicts == 3
