"""How often `ask` answers with no model, and how often rightly: python benchmarks/asking.py DATA [--fit].

DATA holds locomo/ and sessions/. `--fit` fits the confidence on the tuning sets, and rewrites its weights.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from slowwave import Memory
from slowwave.awareness import confidence, memory_answers
from slowwave.awareness.memory_answers import Asked

TUNING = ("26", "30", "41", "chkit")
THRESHOLDS = (0.3, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8)
RIDGE = 0.5


class Case(NamedTuple):
    question: str
    is_right: Callable[[set[str], str], bool]  # from the ids and the words that an answer cites
    sort: str = "LoCoMo"


class Result(NamedTuple):
    confidence: float  # 0 if there was no answer
    right: bool  # one of its citations is
    first_right: bool
    citations: int


def sets(data: Path) -> Iterator[tuple[str, Path, list[Case]]]:
    for events in sorted((data / "locomo/events").glob("*.jsonl")):
        rows = map(json.loads, (data / "locomo/questions" / events.name).read_text(encoding="utf-8").splitlines())
        yield events.stem, events, [Case(r["question"], lambda ids, _, r=r: bool(ids & {*r["evidence"]})) for r in rows]
    for archive in sorted((data / "sessions").glob("*.zip")):
        labels = json.loads(archive.with_suffix(".json").read_bytes())
        cases = [_matching(row["question"], row["match"], "sessions") for row in labels["questions"]]
        cases += [
            _matching(f"How do I {row['purpose'].lower()}?", row["match"], "commands") for row in labels["commands"]
        ]
        yield archive.stem, archive, cases


def _matching(question: str, pattern: str, sort: str) -> Case:
    return Case(question, lambda _, words: bool(re.search(pattern, words, re.IGNORECASE)), sort)


def unrelated() -> list[Case]:
    lines = Path(__file__).with_name("recall_unrelated.txt").read_text(encoding="utf-8").splitlines()
    return [Case(line, lambda *_: False) for line in lines if not line.startswith("#")]


def fit(spaces: dict[str, tuple[Memory, list[Case]]]) -> None:
    """Makes likeliest the passages that are right, or "none of them" where none is. With a ridge."""
    questions = []
    for memory, cases in (spaces[name] for name in TUNING):
        snapshot = memory._session.read()
        for case in [*cases, *unrelated()[::2]]:
            if hits := memory_answers.nearby(snapshot, Asked(case.question)):
                signs = confidence.signs(snapshot, case.question, hits)
                right = [case.is_right({hit.item.id, *hit.sources}, hit.passage) for hit in hits]
                table = [*(list(each.values()) for each in signs), [0] * len(signs[0])]
                questions.append((np.array(table, float), np.array([*right, not any(right)])))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = RIDGE / 2 * weights @ weights, RIDGE * weights
        for table, right in questions:
            chances = softmax(table @ weights)
            total -= np.log(chances[right].sum())
            slope = slope + (chances - chances * right / chances[right].sum()) @ table
        return total, slope

    weights = minimize(loss, np.zeros(len(signs[0])), jac=True).x
    confidence.WEIGHTS.write_text(json.dumps(dict(zip(signs[0], weights.round(3), strict=True)), indent=2) + "\n")


def scored(memory: Memory, cases: list[Case]) -> Iterator[Result]:
    snapshot = memory._session.read()
    for case in cases:
        asked = Asked(case.question)
        hits = memory_answers.nearby(snapshot, asked)
        answer = memory_answers.from_beliefs(snapshot, asked) or memory_answers.from_passages(snapshot, asked, hits, 0)
        if not answer or answer.status != "answered":
            yield Result(0, False, False, 0)
            continue
        right = [case.is_right({each.id, *snapshot.get(each.id).sources}, each.text) for each in answer.citations]
        yield Result(1 if answer.confidence is None else answer.confidence, any(right), right[0], len(right))


def report(title: str, results: list[Result]) -> None:
    print(f"{title}, {len(results)} questions")
    for least in THRESHOLDS:
        given = [result for result in results if result.confidence >= least]
        stated, right, first, cited = np.mean(given, axis=0) if given else (0, 0, 0, 0)
        print(
            f"  from {least}: answers {len(given) / len(results):.0%}; right {right:.0%}; confidence {stated:.0%}; "
            f"first citation right {first:.0%}; citations {cited:.2f}"
        )


def main(data: Path, home: str, refit: bool) -> None:
    spaces = {}
    for name, path, cases in sets(data):
        memory = Memory(home, f"c{name}" if name.isdigit() else name)
        if not memory._session.space.folder.exists():
            memory.sleep(path, direct=True)
        spaces[name] = memory, cases
    if refit:
        fit(spaces)
    groups: dict[str, list[Result]] = {}
    for name, (memory, cases) in spaces.items():
        part = "tuned on" if name in TUNING else "held out"
        for case, result in zip(cases, scored(memory, cases), strict=True):
            groups.setdefault(f"{case.sort}, {part}", []).append(result)
        groups.setdefault("unrelated, held out", []).extend(scored(memory, unrelated()[1::2]))
    for title, results in sorted(groups.items()):
        report(title, results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", help="keeps the spaces for another run")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data, options.home or scratch, options.fit)
