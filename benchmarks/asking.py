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

from slowwave import Memory
from slowwave.awareness import confidence, memory_answers
from slowwave.awareness.answers import Answer
from slowwave.awareness.memory_answers import Asked

TUNING = ("26", "30", "41", "chkit")
THRESHOLDS = (0.3, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8)


class Case(NamedTuple):
    question: str
    is_right: Callable[[set[str], str], bool]  # from the ids and the words that an answer cites


def sets(data: Path) -> Iterator[tuple[str, Path, list[Case]]]:
    for events in sorted((data / "locomo/events").glob("*.jsonl")):
        rows = map(json.loads, (data / "locomo/questions" / events.name).read_text(encoding="utf-8").splitlines())
        yield events.stem, events, [Case(r["question"], lambda ids, _, r=r: bool(ids & {*r["evidence"]})) for r in rows]
    for archive in sorted((data / "sessions").glob("*.zip")):
        rows = json.loads(archive.with_suffix(".json").read_bytes())["questions"]
        cases = [Case(r["question"], lambda _, words, r=r: bool(re.search(r["match"], words, re.I))) for r in rows]
        yield archive.stem, archive, cases


def unrelated() -> list[Case]:
    lines = Path(__file__).with_name("recall_unrelated.txt").read_text(encoding="utf-8").splitlines()
    return [Case(line, lambda *_: False) for line in lines if not line.startswith("#")]


def fit(spaces: dict[str, tuple[Memory, list[Case]]]) -> None:
    """Newton's method, with a ridge."""
    signs, labels = [], []
    for memory, cases in (spaces[name] for name in TUNING):
        snapshot = memory._session.read()
        for case in [*cases, *unrelated()[::2]]:
            if hits := memory_answers.nearby(snapshot, Asked(case.question)):
                signs.append(confidence.signs(case.question, hits[0], hits))
                labels.append(case.is_right({hits[0].item.id, *hits[0].sources}, hits[0].passage))
    table, right = np.array([list(each.values()) for each in signs]), np.array(labels, float)
    weights = np.zeros(table.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * (chances * (1 - chances))) @ table + np.eye(len(weights))
        weights += np.linalg.solve(curvature, table.T @ (right - chances) - weights)
    confidence.WEIGHTS.write_text(json.dumps(dict(zip(signs[0], weights.round(3), strict=True)), indent=2) + "\n")


def scored(memory: Memory, cases: list[Case]) -> Iterator[tuple[float, bool]]:
    """Each question's confidence, 0 if it got no answer, and whether the answer was right."""
    snapshot = memory._session.read()
    for case in cases:
        asked = Asked(case.question)
        hits = memory_answers.nearby(snapshot, asked)
        found = memory_answers.from_beliefs(snapshot, asked) or memory_answers.from_passages(snapshot, asked, hits, 0)
        answer = found if found and found.status == "answered" else Answer(confidence=0)
        ids = {*answer.sources, *(id for item in snapshot.fetch(answer.sources).values() for id in item.sources)}
        words = " ".join(citation.text for citation in answer.citations)
        yield 1 if answer.confidence is None else answer.confidence, case.is_right(ids, words)


def report(title: str, results: list[tuple[float, bool]]) -> None:
    print(f"{title}, {len(results)} questions")
    for least in THRESHOLDS:
        given = [(sure, right) for sure, right in results if sure >= least]
        stated, right = np.mean(given, axis=0) if given else (0, 0)
        print(f"  from {least}: answers {len(given) / len(results):.0%}; right {right:.0%}; confidence {stated:.0%}")


def main(data: Path, home: str, refit: bool) -> None:
    spaces = {}
    for name, path, cases in sets(data):
        memory = Memory(home, f"c{name}" if name.isdigit() else name)
        if not memory._session.space.folder.exists():
            memory.sleep(path, direct=True)
        spaces[name] = memory, cases
    if refit:
        fit(spaces)
    groups: dict[str, list[tuple[float, bool]]] = {}
    for name, (memory, cases) in spaces.items():
        part = "tuned on" if name in TUNING else "held out"
        groups.setdefault(f"{'LoCoMo' if name.isdigit() else 'sessions'}, {part}", []).extend(scored(memory, cases))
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
