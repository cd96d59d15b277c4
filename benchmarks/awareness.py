"""The awareness core's figures: python benchmarks/awareness.py frames|routing|asking|world|commands [PATH...]."""

import argparse
import math
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle
from pathlib import Path

from slowwave import Awareness, Memory
from slowwave.awareness.command_model import CommandModel, in_sessions
from slowwave.awareness.core import PERIOD
from slowwave.awareness.replay import replay
from slowwave.awareness.world import END, Situation
from slowwave.model.item import Item
from slowwave.teachers.trust import Result, Trust
from slowwave.warehouse.snapshot import Snapshot

INPUT_EVERY = 20  # frames


@contextmanager
def fresh() -> Iterator[Memory]:
    with tempfile.TemporaryDirectory() as home:
        yield Memory(home)


def frames(options: argparse.Namespace) -> None:
    """How long a frame holds its caller, at the real pace, so that the periodic readings fall due as they would."""
    with fresh() as memory:
        memory.sleep(*options.paths, direct=True)
        memory.policy({"awareness.rest_above": 1})  # resting under load would flatter the figure
        for wait in (True, False):
            began = time.process_time()
            costs = _frame_costs(memory, range(1 + wait * options.frames, 1 + (1 + wait) * options.frames), wait)
            whole = (time.process_time() - began) / options.frames / PERIOD
            print(f"wait={wait}: all threads together use {whole:.1%} of a core. As a share of a period:")
            for name, some in {"all": list(chain(*costs.values())), **costs}.items():
                cpu, elapsed = (_spread([each / PERIOD for each in times]) for times in zip(*some, strict=True))
                print(f"  {name}, {len(some)} frames: CPU {cpu}; elapsed {elapsed}")


def _frame_costs(memory: Memory, numbers: range, wait: bool) -> dict[str, list[tuple[float, float]]]:
    """By action: the CPU time of the caller's thread, and the time that passed."""
    mind, tool = Awareness(memory), memory.imagine().tools[0]
    inputs = cycle(
        (
            lambda number: mind.hear(f"The fare of flight {number} is {2 * number} dollars."),
            lambda number: mind.hear(f"What is the fare of flight {number - INPUT_EVERY}?"),
            lambda number: mind.intend(tool),
        )
    )
    costs = defaultdict(list)
    for number in numbers:
        cpu, clock = time.thread_time(), time.perf_counter()
        if number % INPUT_EVERY == 0:
            next(inputs)(number)
        action = mind.step(wait=wait).action
        costs[action].append((time.thread_time() - cpu, time.perf_counter() - clock))
        time.sleep(PERIOD)
    return costs


def _spread(shares: list[float]) -> str:
    return f"mean {statistics.mean(shares):.1%}, median {statistics.median(shares):.1%}, most {max(shares):.1%}"


def routing(options: argparse.Namespace) -> None:
    """Accuracy as a share of always asking the best teacher. Each answer is scored, and only one teacher is asked."""
    for skills in ((0.9, 0.6, 0.3), (0.8, 0.7, 0.5, 0.4), (0.6, 0.3, 0.2)):
        steady, swapped = ([_route(skills, seed, swap) for seed in range(options.seeds)] for swap in (False, True))
        spans = {
            "steady": (steady, 0, 500),
            "with a swap": (swapped, 0, 500),
            "first 50 after it": (swapped, 250, 300),
            "last 100": (swapped, 400, 500),
        }
        shares = {
            name: statistics.mean(statistics.mean(run[start:end]) for run in runs) / max(skills)
            for name, (runs, start, end) in spans.items()
        }
        shares["at random"] = statistics.mean(skills) / max(skills)
        print(skills, "; ".join(f"{name} {share:.1%}" for name, share in shares.items()))


def _route(skills: tuple[float, ...], seed: int, swap: bool) -> list[bool]:
    chance, trust, right = random.Random(1000 + seed), Trust(), []
    names = [str(place) for place in range(len(skills))]
    for number in range(500):
        name = trust.rank(names, "general", chance)[0]
        right.append(chance.random() < (skills[::-1] if swap and number >= 250 else skills)[int(name)])
        trust.add(Result(name, "general", "plain", right[-1]))
    return right


def asking(options: argparse.Namespace) -> None:
    """The first of those line-ups with its swap, through `Awareness.ask` and a real space, with a rule to score."""
    skills, chance = (0.9, 0.6, 0.3), random.Random(1000)

    def teacher(place: int) -> Callable[[str], str]:
        def answer(question: str) -> str:
            skill = (skills if int(question.split()[-1]) < 250 else skills[::-1])[place]
            return "right" if chance.random() < skill else "wrong"

        return answer

    with fresh() as memory:
        memory.policy({"awareness.daily_calls": 1500})
        teachers = {str(place): teacher(place) for place in range(3)}
        mind = Awareness(memory, teachers=teachers, rule=lambda _, answer: answer == "right")
        given = [mind.ask(f"Riddle {number}", fresh=True) for number in range(500)]
    first = [answer.opinions[0].answer == "right" for answer in given]
    print(f"first asked, as a share of the best: {statistics.mean(first) / max(skills):.1%}")
    print(f"the same, in the last 100: {statistics.mean(first[400:]) / max(skills):.1%}")
    print(f"right in the end: {statistics.mean(answer.answer == 'right' for answer in given):.1%}")
    print(f"calls a question: {statistics.mean(len(answer.opinions) for answer in given):.2f}")


def world(options: argparse.Namespace) -> None:
    """Five folds, split by task: the run taskN-runM belongs to taskN. Made for sierra-research/tau-bench."""
    with fresh() as memory:
        memory.ingest(*options.paths)
        runs: defaultdict[str, list[Item]] = defaultdict(list)
        for call in Snapshot(memory._session.space).of_kind("tool_call"):
            runs[call.conversation or ""].append(call)
    tasks = sorted({name.partition("-run")[0] for name in runs})
    sums: Counter[tuple[str, str]] = Counter()
    for fold in range(5):
        held = {name for name in runs if name.partition("-run")[0] in tasks[fold::5]}
        model = replay(calls for name, calls in runs.items() if name not in held).model
        commonest, (failures, total) = max(model.tools, key=lambda tool: model.record(tool)[1]), model.record()
        for name in held:
            situation = Situation()
            for call in runs[name]:
                tool, failed = call.body["tool"], call.body["failed"]
                for who, guess in {
                    "model": model.likeliest(situation, but=END),
                    "commonest tool": commonest,
                    "repeat the last": situation.last[1:],
                }.items():
                    sums["next action, accuracy", who] += guess == tool
                own = model.record(tool)
                chances = {
                    "model": model.failure_chance(situation, tool),
                    "base rate": failures / total,
                    "each tool's rate": (own[0] + failures / total) / (own[1] + 1),
                }
                for who, chance in chances.items():
                    sums["failure, Brier score", who] += (chance - failed) ** 2
                    sums["failure, log loss", who] -= math.log(chance if failed else 1 - chance)
                situation.advance(tool, failed)
    calls = sum(map(len, runs.values()))
    print(f"{calls} calls in {len(runs)} runs of {len(tasks)} tasks")
    for (measure, who), value in sorted(sums.items()):
        print(f"{measure}: {who} {value / calls:.3f}")


def commands(options: argparse.Namespace) -> None:
    """Predicts each shell call of the later half of a history's sessions, before it learns from that call."""
    pooled: list[tuple[float, float]] = []
    for path in options.paths:
        with fresh() as memory:
            memory.ingest(path)
            sessions = in_sessions(Snapshot(memory._session.space).of_kind("tool_call"))
        model = CommandModel()
        predicted = [[(turn.failed, chance) for turn, chance in model.learn(session)] for session in sessions]
        earlier, later = (
            list(chain(*half)) for half in (predicted[: len(sessions) // 2], predicted[len(sessions) // 2 :])
        )
        rate = statistics.mean(failed for failed, _ in earlier)
        errors = [((failed - chance) ** 2, (failed - rate) ** 2) for failed, chance in later]
        _report_brier(Path(path).name, errors)
        pooled += errors
    _report_brier("pooled", pooled)


def _report_brier(name: str, errors: list[tuple[float, float]]) -> None:
    own, base = map(statistics.mean, zip(*errors, strict=True))
    print(f"{name}: {len(errors)} calls; Brier {own:.4f}, base rate {base:.4f}; {1 - own / base:.1%} better")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (frames, routing, asking, world, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("paths", nargs="*", help="the data to take in")
    parser.add_argument("--frames", type=int, default=700)
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](arguments)
