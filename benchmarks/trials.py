"""How often the trial rule is right, by seeded simulation with a look every night, beside "adopt after 3 passes".

    python benchmarks/trials.py [--runs 2000]

It calls the functions that the cycle calls, with the default policy. Every run draws its own baseline of 50 controls.
It exits 1 if a figure misses its target.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from slowwave.model.policy.skills import Trials
from slowwave.model.report import table
from slowwave.model.trials import Trial, Verdict
from slowwave.skills.trials.grading import Graded, tally
from slowwave.skills.trials.statistics import shares
from slowwave.skills.trials.verdicts import decide, monitor, rule_for

POLICY = Trials()
A_NIGHT = 10  # attempts between two looks
Rates = dict[str, tuple[float, float]]  # each stratum's share of the tasks, and its success rate


def flat(rate: float) -> Rates:
    return {"all": (1, rate)}


def attempts(chance: random.Random, rates: Rates) -> Iterator[Graded]:
    strata, mix = list(rates), [share for share, _ in rates.values()]
    for number in count(1):
        [stratum] = chance.choices(strata, mix)
        yield Graded(number, stratum, "success" if chance.random() < rates[stratum][1] else "failure")


def try_skill(chance: random.Random, controls: Rates, treated: Rates, trials: int = 1) -> tuple[Trial, Verdict]:
    """A rejected skill is tried again up to `trials` times, against the same baseline, lucky or not."""
    baseline = tally(islice(attempts(chance, controls), POLICY.controls))
    for number in range(1, trials + 1):
        trial = Trial(
            revision="",
            number=number,
            rule=rule_for(POLICY, number),
            policy_version=0,
            last_event=0,
            observers=[],
            verifier=None,
            environment="all",
            baseline=baseline,
            weights=shares(baseline),
            inputs=[],
        )
        stream, made = attempts(chance, treated), []
        while (verdict := decide(trial, made)).result not in ("adopt", "reject"):
            made += islice(stream, A_NIGHT)
        if verdict.result == "adopt":
            break
    return trial, verdict


def is_adopted(chance: random.Random, controls: Rates, treated: Rates, trials: int = 1) -> bool:
    return try_skill(chance, controls, treated, trials)[1].result == "adopt"


def is_demoted(chance: random.Random, rate: float, within: int, good_before: int = 0) -> bool:
    """Once a skill that lifts 0.5 to 0.85 is adopted. It may work for a while before its rate changes."""
    while (adopted := try_skill(chance, flat(0.5), flat(0.85)))[1].result != "adopt":
        pass
    made, stream = list(islice(attempts(chance, flat(0.85)), good_before)), attempts(chance, flat(rate))
    for _ in range(within // A_NIGHT):
        made += islice(stream, A_NIGHT)
        if monitor(*adopted, reversed(made)).result == "demote":
            return True
    return False


def three_passes(chance: random.Random, rates: Rates, in_a_row: bool) -> bool:
    """The usual rule, given the same quota of attempts. It has no baseline, and never demotes."""
    passed = "".join(attempt.grade[0] for attempt in islice(attempts(chance, rates), POLICY.quota))
    return "sss" in passed if in_a_row else passed.count("s") >= 3


@dataclass(frozen=True)
class Target:
    least: float = 0
    most: float = 1

    def __str__(self) -> str:
        return f"≥ {self.least:.0%}" if self.least else f"≤ {self.most:.0%}" if self.most < 1 else ""


def measure(runs: int, seed: int) -> Iterator[tuple[str, Target, list[float]]]:
    def share(name: str, happens, *arguments) -> float:
        chance = random.Random(f"{seed} {name}")
        return sum(happens(chance, *arguments) for _ in range(runs)) / runs

    rare, usual = Target(most=0.05), Target(least=0.9)
    hard_mix, easy_mix = {"easy": (0.3, 0.8), "hard": (0.7, 0.3)}, {"easy": (0.8, 0.8), "hard": (0.2, 0.3)}
    adoptions = [(f"no effect, at {n / 10}", rare, flat(n / 10), flat(n / 10), 1) for n in range(1, 10)]
    adoptions += [
        ("no effect, at 0.5, tried five times", rare, flat(0.5), flat(0.5), 5),
        ("no effect, on an easier mix of tasks", rare, hard_mix, easy_mix, 1),
        ("lifts 0.5 to 0.85", usual, flat(0.5), flat(0.85), 1),
        ("lifts 0.5 to 0.7", Target(), flat(0.5), flat(0.7), 1),
    ]
    for name, target, controls, treated, trials in adoptions:
        peers = [share(name, three_passes, treated, in_a_row) for in_a_row in (False, True)]
        yield f"Adopted: {name}", target, [share(name, is_adopted, controls, treated, trials), *peers]
    for name, target, *scenario in [
        ("falls to 0.35, within 60", usual, 0.35, 60),
        ("falls to 0.35 after 100 good attempts, within 60", usual, 0.35, 60, 100),
        ("falls to its baseline of 0.5, within 100", Target(), 0.5, 100),
        ("stays at 0.85, within 600", rare, 0.85, 600),
    ]:
        yield f"Demoted: {name}", target, [share(name, is_demoted, *scenario)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = list(measure(options.runs, options.seed))
    rows = [
        [name, target, *[*(f"{each:.1%}" for each in figures), "never", "never"][:3]] for name, target, figures in found
    ]
    print(table(["Skill", "Target", "slowwave", "3 passes", "3 in a row"], rows))
    return int(any(not target.least <= figures[0] <= target.most for _, target, figures in found))


if __name__ == "__main__":
    raise SystemExit(main())
