"""The rule: one decision at the quota, then monitoring for as long as the skill stays adopted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from slowwave.model.policy.skills import Trials
from slowwave.model.trials import Comparison, Result, Rule, Trial, Verdict
from slowwave.skills.trials.grading import Graded, tally
from slowwave.skills.trials.statistics import compare, exact_p, shares

# Against a baseline that never succeeds, one lucky attempt would pass the test.
LEAST_QUOTA = 5


def rule_for(policy: Trials, number: int) -> Rule:
    """Each re-trial halves the level, so all of a revision's trials together risk at most twice the first's."""
    return Rule(
        controls=policy.controls,
        quota=max(policy.quota, LEAST_QUOTA),
        window_days=policy.window_days,
        alpha=policy.alpha / 2 ** (number - 1),
        margin=policy.margin,
    )


def decide(trial: Trial, attempts: Iterable[Graded]) -> Verdict:
    """Judges the attempts, given in order of arrival. Looking early spends no error, because it decides nothing."""
    cohort, short = _enrol(trial, attempts)
    verdict = _described(trial, cohort, "pending")
    verdict.short = short
    if trial.baseline and verdict.counts.keys() == trial.baseline.keys():
        verdict.comparison = compare(verdict.counts, trial.baseline, trial.weights, trial.rule.alpha)
    if not trial.baseline or (len(cohort) >= trial.rule.quota and short):
        verdict.result = "insufficient"
    elif len(cohort) >= trial.rule.quota and "pending" not in verdict.grades and verdict.comparison:
        verdict.result = "adopt" if _shows_gain(verdict.comparison, trial.rule) else "reject"
    return verdict


def monitor(trial: Trial, adoption: Verdict, attempts: Iterable[Graded]) -> Verdict:
    """Judges the attempts made since the adoption, given newest first.

    Revoking takes less than adopting did: a quota of attempts that is no better than the baseline needs no test at all,
    and a clear fall needs only a third of a quota.
    """
    rule = trial.rule
    recent = list(islice((a for a in attempts if a.grade != "pending" and a.stratum in trial.baseline), rule.quota))
    verdict, least = _watched(trial, recent), max(1, rule.quota // 3)
    if verdict.comparison is None or len(recent) < least:
        return verdict
    if len(recent) == rule.quota:
        lapsed = not _shows_gain(verdict.comparison, rule) and _fell(verdict, adoption, rule)
        if lapsed or verdict.comparison.effect <= 0:
            return verdict.model_copy(update={"result": "demote"})
    for span in (verdict, _watched(trial, recent[:least])):
        if span.comparison and span.comparison.effect < rule.margin and _fell(span, adoption, rule):
            return span.model_copy(update={"result": "demote"})
    return verdict


def still_shown(rule: Rule, attempts: Sequence[Graded], controls: Sequence[Graded]) -> bool:
    """Whether what is left of an adoption's evidence shows the gain by itself."""
    baseline = tally(controls)
    counts = tally(attempt for attempt in attempts if attempt.stratum in baseline)
    if sum(total for _, total in counts.values()) < LEAST_QUOTA:
        return False
    baseline = {stratum: baseline[stratum] for stratum in counts}
    return _shows_gain(compare(counts, baseline, shares(baseline), rule.alpha), rule)


def _enrol(trial: Trial, attempts: Iterable[Graded]) -> tuple[list[Graded], dict[str, int]]:
    """The first quota of attempts, and past it those of strata that lack a fifth of their share.

    Who is enrolled never depends on a result.
    """
    quota = trial.rule.quota
    short = Counter({stratum: max(1, int(quota * weight / 5)) for stratum, weight in trial.weights.items()})
    cohort: list[Graded] = []
    for attempt in attempts:
        if attempt.stratum in short and (len(cohort) < quota or short[attempt.stratum] > 0):
            cohort.append(attempt)
            short[attempt.stratum] -= 1
            if len(cohort) >= quota and not +short:
                break
    return cohort, dict(+short)


def _watched(trial: Trial, recent: Sequence[Graded]) -> Verdict:
    # On the attempts' own mix of strata, so that a stratum that has gone quiet cannot hold up a revocation.
    verdict = _described(trial, recent, "keep")
    if recent:
        verdict.comparison = compare(verdict.counts, trial.baseline, shares(verdict.counts), trial.rule.alpha)
    return verdict


def _shows_gain(comparison: Comparison, rule: Rule) -> bool:
    return comparison.effect >= rule.margin and comparison.p <= rule.alpha


def _fell(recent: Verdict, adoption: Verdict, rule: Rule) -> bool:
    return exact_p(adoption.counts, recent.counts, shares(recent.counts)) <= rule.fall_alpha


def _described(trial: Trial, attempts: Sequence[Graded], result: Result) -> Verdict:
    return Verdict(
        revision=trial.revision,
        trial=None,
        result=result,
        grades=Counter(attempt.grade for attempt in attempts),
        counts=tally(attempt for attempt in attempts if attempt.grade != "pending"),
        through=max((attempt.seq for attempt in attempts), default=0),
        inputs=[id for attempt in attempts for id in attempt.inputs],
    )
