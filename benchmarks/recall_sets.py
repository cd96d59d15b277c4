"""The labelled questions on which recall is measured and fitted, each with the memory that it is asked of."""

import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from slowwave import Memory


@dataclass
class Case:
    question: str
    evidence: list[str]  # the ids of the messages that answer it
    pattern: str | None  # or else what an answer matches

    @property
    def kinds(self) -> list[str]:
        return [] if self.pattern else ["message"]

    def is_answered_by(self, text: str) -> bool:
        return bool(self.pattern and re.search(self.pattern, text, re.IGNORECASE))


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def parts_of(folder: Path) -> Iterator[tuple[Path, list[Case]]]:
    """Each file that makes one memory, and its questions."""
    for path in sorted(folder.glob("events/*.jsonl")):
        yield path, [Case(q["question"], q["evidence"], None) for q in read_lines(folder / "questions" / path.name)]
    for path in filter(zipfile.is_zipfile, sorted(folder.glob("*.zip"))):
        questions = json.loads(path.with_suffix(".json").read_bytes())["questions"]
        yield path, [Case(q["question"], [], q["match"]) for q in questions]


def memory_of(path: Path, home: Path, *, asleep: bool = True, settings: str = "") -> Memory:
    """A home that is there already is used again."""
    known = home.exists()
    home.mkdir(parents=True, exist_ok=True)
    (home / "slowwave.toml").write_text(settings, encoding="utf-8")
    memory = Memory(home)
    if not known:
        memory.ingest(path)
    if asleep and (settings or not known):
        report = memory.sleep(direct=True)
        if report.status != "completed":
            raise SystemExit(str(report))
    if warnings := memory.recall("warm", all_contexts=True).warnings:
        raise SystemExit(warnings[0])
    return memory
