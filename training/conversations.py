"""Reads conversations/*.tsv, whose lines are `speaker<TAB>label<TAB>sentence`.

A blank line ends a conversation, and one speaker's consecutive lines are one message. `[2 my sister]` marks words that
name thing 2, and the label `detail 2` says that a sentence leans on it. `detail 0` leans on something never named.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("conversations")
_NAMING = re.compile(r"\[(\d+) ([^\[\]]*)\]")


class Span(NamedTuple):
    label: str
    thing: str
    start: int
    end: int


@dataclass
class Message:
    speaker: str
    text: str = ""
    sentences: list[Span] = field(default_factory=list)
    names: list[Span] = field(default_factory=list)

    def add(self, labelled: str, marked: str) -> None:
        label, _, thing = labelled.partition(" ")
        marked = f"[image: {marked}]" if label == "photo" else marked
        self.text += " " if self.text else ""
        start = len(self.text)
        for name in _NAMING.finditer(marked):
            at = start + len(_NAMING.sub(r"\2", marked[: name.start()]))
            self.names.append(Span("name", name[1], at, at + len(name[2])))
        self.text += _NAMING.sub(r"\2", marked)
        self.sentences.append(Span(label, thing, start, len(self.text)))


def conversations() -> Iterator[list[Message]]:
    for path in sorted(FOLDER.glob("*.tsv")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            rows = [line.split("\t") for line in block.splitlines() if line and not line.startswith("#")]
            messages = []
            for speaker, lines in groupby(rows, key=lambda row: row[0]):
                messages.append(Message(speaker))
                for _, label, sentence in lines:
                    messages[-1].add(label, sentence)
            yield messages
