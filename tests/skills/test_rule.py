"""The statistics and the rule, on counts alone."""

import runpy
from itertools import product
from pathlib import Path

import pytest
from scipy.stats import binom, fisher_exact

from slowwave.model.policy.skills import Trials
from slowwave.model.trials import Trial
from slowwave.skills.trials.grading import Graded
from slowwave.skills.trials.lifecycle import may_move
from slowwave.skills.trials.statistics import compare, exact_p, shares
from slowwave.skills.trials.verdicts import decide, monitor, rule_for


def trial_on(number=1, **baseline):
    frozen = {"policy_version": 0, "last_event": 0, "observers": [], "verifier": None, "environment": "", "inputs": []}
    rule = rule_for(Trials(), number)
    return Trial(revision="r", number=number, rule=rule, baseline=baseline, weights=shares(baseline), **frozen)


def graded(successes, total, stratum="all", otherwise="failure"):
    won = [(n + 1) * successes // total > n * successes // total for n in range(total)]
    return [Graded(n, stratum, "success" if each else otherwise) for n, each in enumerate(won)]


@pytest.mark.parametrize(("x", "n", "y", "m"), [(40, 50, 25, 50), (0, 5, 0, 7), (9, 9, 9, 9), (3, 50, 200, 500)])
def test_one_stratum_is_fishers_test(x, n, y, m):
    expected = fisher_exact([[x, n - x], [y, m - y]], alternative="greater").pvalue
    assert exact_p({"a": (x, n)}, {"a": (y, m)}, {"a": 1}) == pytest.approx(expected)


def test_the_stratified_test_keeps_its_level_over_every_possible_table():
    risk = 0
    easy, hard = ([binom.pmf(range(n + 1), n, rate) for n in sizes] for rate, sizes in [(0.7, (9, 4)), (0.3, (4, 9))])
    for a, b, c, d in product(range(10), range(5), range(5), range(10)):
        if exact_p({"e": (a, 9), "h": (c, 4)}, {"e": (b, 4), "h": (d, 9)}, {"e": 4 / 13, "h": 9 / 13}) <= 0.05:
            risk += easy[0][a] * easy[1][b] * hard[0][c] * hard[1][d]
    assert 0.01 < risk <= 0.05


def test_the_interval_is_newcombes():
    found = compare({"a": (56, 70)}, {"a": (48, 80)}, {"a": 1}, 0.025)
    assert (found.effect, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_short_of_its_quota_a_trial_stays_open_however_good_it_looks():
    assert decide(trial_on(all=(5, 50)), graded(49, 49)).result == "pending"
    assert decide(trial_on(all=(5, 50)), graded(50, 50)).result == "adopt"


def test_attempts_past_the_quota_cannot_rescue_a_trial():
    assert decide(trial_on(all=(25, 50)), graded(28, 50) + graded(500, 500)).result == "reject"


def test_a_gain_needs_both_the_margin_and_the_test():
    certain_but_small = decide(trial_on(all=(455, 500)), graded(50, 50))
    large_but_uncertain = decide(trial_on(all=(25, 50)), graded(33, 50))
    assert certain_but_small.comparison.p < 0.025 < large_but_uncertain.comparison.p
    assert certain_but_small.result == large_but_uncertain.result == "reject"


def test_each_retrial_asks_for_more():
    assert [decide(trial_on(n, all=(25, 50)), graded(36, 50)).result for n in (1, 2)] == ["adopt", "reject"]


@pytest.mark.parametrize("grade", ["missing", "aborted", "unknown", "partial"])
def test_what_is_no_success_stays_in_the_denominator(grade):
    verdict = decide(trial_on(all=(25, 50)), graded(28, 50, otherwise=grade))
    assert (verdict.result, verdict.counts) == ("reject", {"all": (28, 50)})


def test_an_easier_mix_of_tasks_is_no_gain():
    verdict = decide(trial_on(easy=(18, 20), hard=(24, 80)), graded(3, 10, "hard") + graded(36, 40, "easy"))
    assert (verdict.result, verdict.comparison.effect) == ("reject", 0)


def test_a_missing_stratum_is_insufficient_until_it_arrives():
    trial, easy = trial_on(easy=(10, 25), hard=(2, 25)), graded(80, 80, "easy")
    assert (decide(trial, easy).result, decide(trial, easy).short) == ("insufficient", {"hard": 5})
    assert decide(trial, easy + graded(9, 9, "hard")).counts == {"easy": (50, 50), "hard": (5, 5)}
    assert decide(trial, easy + graded(9, 9, "hard")).result == "adopt"


def test_an_empty_baseline_is_insufficient():
    assert decide(trial_on(), graded(50, 50)).result == "insufficient"
    assert decide(trial_on(hard=(5, 50)), graded(50, 50, "easy")).attempts == 0


@pytest.mark.parametrize(
    ("recent", "result"),
    [
        (graded(25, 50), "demote"),  # no better than the baseline, and no test is asked for
        (graded(2, 16) + graded(99, 99), "demote"),  # a sharp fall, on a third of a quota
        (graded(0, 50, otherwise="missing"), "demote"),
        (graded(0, 3), "keep"),
        (graded(0, 99, otherwise="pending"), "keep"),
        (graded(34, 50) + graded(0, 99), "keep"),
    ],
)
def test_revoking_takes_less_than_adopting(recent, result):
    trial = trial_on(all=(25, 50))
    assert monitor(trial, decide(trial, graded(38, 50)), recent).result == result


def test_a_quiet_stratum_does_not_hold_up_a_revocation():
    trial = trial_on(easy=(15, 25), hard=(5, 25))
    adoption = decide(trial, graded(25, 25, "easy") + graded(20, 25, "hard"))
    assert monitor(trial, adoption, graded(3, 20, "easy")).result == "demote"


def test_the_lifecycle_has_these_moves_and_no_other():
    statuses = ("proposed", "trialed", "adopted", "revoked")
    moves = {a[0] + b[0] for a, b in product(statuses, statuses) if may_move(a, b)}
    assert moves == {"pt", "ta", "tr", "ar", "pr", "at", "rt"}


def test_the_simulation_tells_a_good_skill_from_an_idle_one():
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/trials.py"))
    found = {name: figures for name, _, figures in benchmark["measure"](20, 0)}
    assert found["Adopted: no effect, at 0.5"][0] < 0.2 < 0.8 <= found["Adopted: no effect, at 0.5"][1]
    assert found["Adopted: lifts 0.5 to 0.85"][0] >= 0.8
    assert found["Demoted: stays at 0.85, within 600"][0] < 0.2 < 0.8 <= found["Demoted: falls to 0.35, within 60"][0]
