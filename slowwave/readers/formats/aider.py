"""Aider's chat history: Markdown in which `#### ` is the person, `> ` is Aider itself and the rest is the model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from slowwave.model.item import OWNER
from slowwave.readers.files import File
from slowwave.readers.lines import text_lines
from slowwave.readers.reading import Mark, Reading, Row
from slowwave.readers.transcript import Transcript

_START = "# aider chat started at "
_EDITED = re.compile(r"^Applied edit to (.+)", re.MULTILINE)
_COSTS = re.compile(r"^(?:Tokens: .* sent, |Cost: \$).*\n?", re.MULTILINE)
# Aider logs the question of /ask and its kin once more, on a line of its own.
_COMMAND = re.compile(r"/[a-z-]+(?:\s|$)|!")


def matches(file: File) -> bool:
    """By its name too, since its owner may have cut off the start."""
    return file.name == ".aider.chat.history.md" or file.head.lstrip().startswith(_START)


def read(file: File, reading: Reading) -> None:
    reading.start, reading.seen = Mark(), 0
    history = _History(reading, str(file.path.parent) if file.path and file.name.startswith(".aider") else None)
    with file.text() as stream:
        reading.each(_turns(text_lines(stream, reading, lenient=True)), history.read_turn)


def _turns(lines: Iterable[Row]) -> Iterator[Row]:
    for speaker, group in groupby(_attributed(lines), key=lambda line: line.value[0]):
        rows = list(group)
        if text := "\n".join(row.value[1] for row in rows).strip():
            yield rows[0]._replace(value=(speaker, text))


def _attributed(lines: Iterable[Row]) -> Iterator[Row]:
    """Aider ends its own lines and the person's with two spaces, which tells them from a reply's headings."""
    speaker, fenced, marked = "assistant", False, False
    for row in lines:
        line = row.value.rstrip("\r\n")
        ours = line.endswith("  ") or not (marked or fenced)
        if line.startswith(_START):
            speaker, line, fenced = "start", line.removeprefix(_START), False
        elif ours and line.startswith(("#### ", "> ")):
            speaker, marked, fenced = "user" if line[0] == "#" else "tool", marked or line.endswith("  "), False
            line = line.partition(" ")[2]
        elif speaker != "tool" or not line.strip():  # a tool's output may run on without its mark
            speaker, fenced = "assistant", fenced != line.startswith("```")
        yield row._replace(value=(speaker, line.rstrip()))


class _History:
    def __init__(self, reading: Reading, folder: str | None):
        self._reading, self._folder, self._starts = reading, folder, Counter[str]()
        self._transcript = self._begin("")

    def _begin(self, start: str) -> Transcript:
        self._starts[start] += 1
        name = f"aider {start}" + (f" ({self._starts[start]})" if self._starts[start] > 1 else "")
        transcript = Transcript(self._reading, name, speaker=self._reading.options.get("speaker") or OWNER)
        transcript.work_in(self._folder)
        return transcript

    def read_turn(self, row: Row) -> None:
        speaker, text = row.value
        if speaker == "start":
            self._transcript = self._begin(text)
        self._transcript.move_to(row, self._reading.time(text) if speaker == "start" else None, exact=False)
        if speaker == "tool":
            for path in _EDITED.findall(text):
                self._transcript.call(None, "edit", {"path": path})
                self._transcript.answer(None, f"Applied edit to {path}", False, "edit")
            self._transcript.say("tool", _COSTS.sub("", _EDITED.sub("", text)), "aider")
        elif speaker == "user" and (_COMMAND.match(text) or text == "<blank>"):
            self._reading.skip("commands to Aider")
        elif speaker != "start":
            self._transcript.say(speaker, text)
