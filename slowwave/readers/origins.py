"""Parts a speaker's own words from what a host injected, and from slowwave's own. Standard library only."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from slowwave.model.item import Item, make_id
from slowwave.model.quotations import IN_FORCE, LEFT_OUT, MATCHES, NO_MATCH
from slowwave.readers import limits
from slowwave.readers.clips import clip
from slowwave.text.cues import cues

RECALLED = "quotations of slowwave's own text"
_CUES = cues("origins")
_OPENINGS = tuple(_CUES["openings"])


def _any_of(name: str) -> str:
    return "|".join(map(re.escape, _CUES[name]))


_TAG = re.compile(rf"<({_any_of('tags')})(?: [^<>\n]{{0,300}})?>")
_OWN = re.compile(r"<slowwave-memory\b[^<>\n]{0,300}>|<!-- slowwave:begin\b")
_CITATION = re.compile(r"\[#([^\s\[\]]{1,200})\](?![(\[:])")
_MADE_ID = re.compile(r"[\w-]+-[0-9a-f]{14}")
_QUOTING = re.compile(r"\s*(?:[-*>•]|\d+\.)\s|.*[.!?。！？]\s*(?:\[#[^\s\[\]]+\]\s*)+$")
_LISTED = re.compile(r"\d{4}-\d\d-\d\d .*\]\s*$")
_AROUND_ITEMS = "|".join(re.escape(line).replace(r"\{\}", ".*") for line in (MATCHES, NO_MATCH, LEFT_OUT))
_RECALL_GOES_ON = re.compile(rf"(?:{_AROUND_ITEMS})\s*$")
_BRIEFING = rf"(?m)^(?:{_any_of('briefing')}):$(?:\n- .*)*"
_TIME = r"\d{4}[-/年]\d\d?[-/月]\d\d?日?|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_TIME_WORD = (
    r"(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|[ap]m|at|st|nd|rd|th"
    r"|(?-i:[A-Z]{1,4})|\(?[a-z]+/[a-z_]+\)?|\(utc\)|星期.|[週周].|[上下]午"
)
_STAMP = rf"(?=[^\n]{{0,40}}\d)(?:[-+\d:/.,—年月日時时分秒 ]|(?:{_TIME_WORD})(?![a-z])){{4,80}}+"
_CLOCK = rf"(?:{_any_of('clocks')})(?: is)? ?[:：]? ?{_STAMP}"
_ENVELOPE = "(?m)^(?:{})".format("|".join(_CUES["envelopes"]))
_LABEL = (
    rf"(?i)\A[\[(（【](?=[^\]\n]{{0,40}}\d:\d\d){_STAMP}[\])）】] *"
    rf"|\A\[(?:{_any_of('channels')}) [^\]\n]{{0,200}}\d[^\]\n]{{0,40}}\] *"
)
# A code block is matched too, so that the clocks in a pasted log are passed over.
_CLOCKS = rf"(?im)(?P<code>^```.*(?:\n(?!```).*)*+(?:\n```)?)|^{_CLOCK}。?\r?$|[\[(（【]{_CLOCK}[\])）】] *"
_HINTS = ("<", "[", "⟦", "【", "（", "(untrusted", "delivery: ", *_CUES["clocks"])


class Parted(NamedTuple):
    words: str
    injected: list[str]
    recalled: bool  # slowwave's own text was left out


def part(text: str, knows: Callable[[str], bool], *, person: bool = True) -> Parted:
    """`knows` says whether an id is in the space, which tells a citation from a channel's name or an issue's number."""
    lower, hints = (text.lower(), _HINTS) if person else (text, ("<", "[#"))
    if not any(hint in lower for hint in hints) and not text.startswith(_OPENINGS):
        return Parted(text, [], False)
    words = without_recalled(text, knows, person=person)
    recalled, injected = words != text, list[str]()

    def take(found: re.Match[str]) -> str:
        if found.lastgroup == "code":
            return found[0]
        injected.append(found[0].strip())
        return ""

    if person:  # patterns are compiled here, on first use: a hook seldom needs them
        words = re.sub(_ENVELOPE, take, words)
    words = _cut(words, _TAG, lambda found: f"</{found[1]}>", injected)
    if person:
        words = re.sub(_LABEL, take, re.sub(_CLOCKS, take, words).strip())
        if words.startswith(_OPENINGS):
            return Parted("", [*injected, words], recalled)
    return Parted(words.strip() if recalled or injected else text, injected, recalled)


@dataclass
class Recalled:
    """Tells, line after line, what is slowwave's: a line that cites an item, or the text that `recall` put around it.

    A person may cite an item in order to correct it, so of their lines only those laid out as quotations count.
    """

    knows: Callable[[str], bool]
    person: bool = False
    _listing: bool = False
    _in_recall: bool = False  # the last line that was not blank came from `recall`

    def __call__(self, line: str) -> bool:
        if self._listing and line.startswith("  "):
            return True
        if line.startswith(IN_FORCE) or (self._in_recall and _RECALL_GOES_ON.match(line)):
            self._in_recall = True
            return True
        cites = "[#" in line and any(_MADE_ID.fullmatch(id) or self.knows(id) for id in _CITATION.findall(line))
        self._listing = cites and bool(_LISTED.match(line))
        self._in_recall = self._listing or (self._in_recall and not line.strip())
        return self._listing or (cites and (not self.person or bool(_QUOTING.match(line[:5000]))))


def without_recalled(text: str, knows: Callable[[str], bool], *, person: bool = False) -> str:
    if "slowwave" in text:
        text = _cut(text, _OWN, lambda found: "<!-- slowwave:end -->" if "!" in found[0] else "</slowwave-memory>", [])
    if "[#" not in text:
        return text

    recalled = Recalled(knows, person)
    rest = "\n".join(line for line in text.split("\n") if not recalled(line))
    return text if rest == text else re.sub(_BRIEFING, "", rest)


def _cut(text: str, opening: re.Pattern[str], closing: Callable[[re.Match[str]], str], cut: list[str]) -> str:
    """Takes out each span. One that is never closed runs to the end if it opens a line; else it is a mere mention."""
    kept, place, unclosed = [], 0, set[str]()
    for found in opening.finditer(text):
        start, close = found.start(), closing(found)
        if start < place or text[start - 1 : start] == "`":
            continue
        end = -1 if close in unclosed else text.find(close, found.end())
        if end < 0:
            unclosed.add(close)
            if start and text[start - 1] != "\n":
                continue
        kept.append(text[place:start])
        place = len(text) if end < 0 else end + len(close)
        cut.append(text[start:place])
    return "".join([*kept, text[place:]])


def without_times(text: str) -> str:
    """The same for two copies of a text that differ by their clock alone."""
    return re.sub(rf"{_TIME}|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}}\b|\b[AP]M\b", "", text)


def injected_item(text: str, **fields: Any) -> Item:
    """Its id ignores clocks and conversations, so a prompt that every conversation carries is stored once."""
    id = make_id("injected", without_times(text))
    text = clip(text, 4 * limits.RESULT_CHARACTERS)[0]
    return Item(id=id, kind="message", role="system", origin="injected", text=text, **fields)


def injected_beside(message: Item, text: str) -> Item:
    """What was cut from the message, at the same time and place."""
    shared = ("occurred_at", "time_exact", "conversation", "context", "source", "position")
    return injected_item(text, **{name: getattr(message, name) for name in shared})


def command_in(text: str) -> str | None:
    """The slash command that a row records, as it was typed."""
    parts = dict(re.findall(r"<command-(name|args)>([^<]*)<", text)) if text.startswith("<command-") else {}
    return f"{parts['name']} {parts.get('args', '')}".strip() if "name" in parts else None


def is_go_ahead(text: str) -> bool:
    return len(text) < 20 and text.casefold().strip(" .!,。！，") in _CUES["go_ahead"]
