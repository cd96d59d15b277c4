"""Precision, recall and speed of extraction with no model.

    python benchmarks/extraction.py [--split tuning|held-out] [--data FOLDER] [--errors] [--speed]

The sets in extraction_sets/ are model-labelled, and model-written but for the public one. To look at a held-out set's
errors makes it a tuning set. A line is a message, then " => " and its labels: `predicate=words`, with a leading "-"
for a denial and `rule=words` for a standing instruction. The public-*.txt sets
give a message's id in place of its text; --data names a folder that holds locomo/events/*.jsonl
(snap-research/locomo), beam/events/*.jsonl (mohammadtavakoli78/BEAM) and tau-airline.jsonl (sierra-research/tau-bench).
"""

import argparse
import json
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from corpus import messages

from slowwave.knowledge.statements import Statement, statements

SETS = Path(__file__).with_name("extraction_sets")
SAID_AT = datetime(2026, 6, 1, tzinfo=UTC)
SPARE_CHARACTERS = 30  # a value may be this much longer than its label


def public_messages(data: Path) -> dict[str, str]:
    """What the people said, by "source/file/id"."""
    found = {}
    for source in ("locomo", "beam"):
        for path in sorted((data / source / "events").glob("*.jsonl")):
            for event in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
                if event["role"] == "user":
                    found[f"{source}/{path.stem}/{event['id']}"] = event["text"]
    for run in map(json.loads, (data / "tau-airline.jsonl").read_text(encoding="utf-8").splitlines()):
        for place, message in enumerate(run["messages"]):
            if message["role"] == "user":
                found[f"tau/{run['id']}/{place}"] = message["content"]
    return found


def cases(path: Path) -> Iterator[tuple[str, list[str]]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        text, _, labels = line.partition(" => ")
        yield text.replace("\\n", "\n"), labels.split("; ") if labels else []


def label_of(statement: Statement) -> str:
    name = "rule" if statement.kind == "constraint" else "-" * statement.denied + statement.predicate
    return f"{name}={statement.value}"


def fits(found: str, label: str) -> bool:
    (name, value), (wanted, words) = found.lower().split("=", 1), label.lower().split("=", 1)
    short_enough = name in ("rule", "decided") or len(value) <= len(words) + SPARE_CHARACTERS
    return name == wanted and words in value and short_enough


def score(labelled: list[tuple[str, list[str]]], errors: bool = False) -> Counter[str]:
    tally: Counter[str] = Counter()
    for text, labels in labelled:
        stated = [
            each for each in statements(text, SAID_AT) if each.kind in ("claim", "constraint") and not each.grounds
        ]
        wrong = [s for s in stated if not s.implied and not any(fits(label_of(s), label) for label in labels)]
        missed = [label for label in labels if not any(fits(label_of(each), label) for each in stated)]
        tally.update(messages=1, found=sum(not each.implied for each in stated), labels=len(labels))
        tally.update(wrong=len(wrong), missed=len(missed))
        if errors and (wrong or missed):
            print(f"  {text[:100]!r}: wrong {list(map(label_of, wrong))}, missed {missed}")
    return tally


def row(name: str, tally: Counter[str]) -> str:
    right, reached = tally["found"] - tally["wrong"], tally["labels"] - tally["missed"]
    precision = f"{right / max(tally['found'], 1):.2f} ({right}/{tally['found']})"
    recall = f"{reached / max(tally['labels'], 1):.2f} ({reached}/{tally['labels']})"
    return f"| {name} | {tally['messages']} | {precision} | {recall} |"


def speed(name: str, texts: list[str]) -> str:
    """The best of three runs, so that compiling the cues is left out."""

    def best(read: Callable[[], object]) -> float:
        return min(timeit.repeat(read, timer=time.process_time, repeat=3, number=1)) / len(texts) * 1e6

    singly = best(lambda: [statements(text, SAID_AT) for text in texts])
    return f"| {name} | {sum(map(len, texts)) // len(texts)} | {singly:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--split", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each message that was read wrongly")
    parser.add_argument("--speed", action="store_true", help="also time it")
    options = parser.parse_args()
    public = public_messages(options.data) if options.data else {}
    sets: dict[str, list[tuple[str, list[str]]]] = {}
    for path in sorted(SETS.glob(f"*-{options.split}.txt")):
        if not path.name.startswith("public"):
            sets[path.name.split("-")[0]] = list(cases(path))
        elif public:
            for id, labels in cases(path):
                sets.setdefault(id.split("/")[0], []).append((public[id], labels))
    tallies = {name: score(labelled, options.errors) for name, labelled in sets.items()}
    print("| Set | Messages | Precision | Recall |\n| --- | --- | --- | --- |")
    for name, tally in [*tallies.items(), ("all", sum(tallies.values(), Counter()))]:
        print(row(name, tally))
    if options.speed:
        print("\n| Messages | Mean length | µs of CPU a message |\n| --- | --- | --- |")
        print(speed("generated", [each["text"] for each in messages(10_000) if each["role"] == "user"]))
        for source in sorted({id.split("/")[0] for id in public}):
            print(speed(source, [text for id, text in public.items() if id.startswith(source)]))


if __name__ == "__main__":
    main()
