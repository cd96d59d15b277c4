"""How many verbatim answers survive in weekly digests, against two simpler ways to pick as much text.

    python benchmarks/digests.py FOLDER

FOLDER holds LoCoMo (Maharana et al., ACL 2024; snap-research/locomo) as `events/N.jsonl`, native messages, and
`questions/N.jsonl`, with the `answer`, `evidence` and `category` that its authors labelled.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from slowwave.distill.extracts import compose, read
from slowwave.model.item import Item
from slowwave.model.periods import week_of
from slowwave.model.policy.distill import Distill
from slowwave.text.citations import prose
from slowwave.text.passages import sentences
from slowwave.text.terms import terms

SINGLE_TURN = 4


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def plain(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def by_slowwave(week: list[Item]) -> str:
    longest = Distill().digest_length
    return prose(compose(read([week], longest), UTC, longest))


def a_quarter(week: list[Item], merit) -> str:
    room, kept = sum(len(entry.text) for entry in week) // 4, []
    for sentence in sorted((s for entry in week for s in sentences(entry.text)), key=merit, reverse=True):
        if len(sentence) < room:
            kept.append(sentence)
            room -= len(sentence) + 1
    return "\n".join(kept)


def by_rarity(week: list[Item]) -> str:
    uses = Counter(term for entry in week for term in terms(entry.text))
    return a_quarter(week, lambda sentence: sum(1 / uses[term] for term in terms(sentence)) / (len(sentence) + 40))


def by_chance(week: list[Item]) -> str:
    return a_quarter(week, lambda sentence: random.Random(sentence).random())


def conversations(folder: Path):
    for path in sorted((folder / "events").glob("*.jsonl")):
        weeks, said = defaultdict(list), {}
        for seq, row in enumerate(rows(path)):
            at = datetime.fromisoformat(row["at"])
            fields = {name: row[name] for name in ("id", "text", "actor", "role", "conversation")}
            weeks[week_of(at, UTC)].append(Item(kind="message", origin="person", occurred_at=at, seq=seq, **fields))
            said[row["id"]] = plain(row["text"])
        asked = [q for q in rows(folder / "questions" / path.name) if q["category"] == SINGLE_TURN]
        answers = [plain(q["answer"]) for q in asked if any(plain(q["answer"]) in said[id] for id in q["evidence"])]
        yield list(weeks.values()), answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    sets = list(conversations(parser.parse_args().folder))
    raw = sum(len(entry.text) for weeks, _ in sets for week in weeks for entry in week)
    total = sum(len(answers) for _, answers in sets)
    print(f"{len(sets)} conversations, {total} answers")
    for name, method in {"slowwave": by_slowwave, "rarest words": by_rarity, "random": by_chance}.items():
        texts = ["\n".join(map(method, weeks)) for weeks, _ in sets]
        kept = [[a in said for a in answers] for said, (_, answers) in zip(map(plain, texts), sets, strict=True)]
        each = ", ".join(f"{sum(own) / len(own):.0%}" for own in kept if own)
        print(f"{name:13} size {sum(map(len, texts)) / raw:.1%}  kept {sum(map(sum, kept)) / total:.1%}  ({each})")


if __name__ == "__main__":
    main()
