"""How one line is written in a summary, and how its own words are found in that again."""

import re
from datetime import date, tzinfo

from slowwave.distill import signs
from slowwave.distill.lines import Line
from slowwave.model.item import Item
from slowwave.model.periods import MONTHS, day_name
from slowwave.text.citations import Statement
from slowwave.text.passages import width

_TIME = re.compile(r"(?<![\d:])[012]?\d:[0-5]\d")
_LABEL = re.compile(rf"^\s*(?:#+ |[-*+] |\d+\. )?(?:\d\d? (?:{'|'.join(MONTHS)})[:,] )?")
_TITLE = re.compile(r"^\*\*[^*]+\*\*: ")
_LONGEST_LEAD, _LONGEST_NAME = 48, 40


def day_of(line: Line, zone: tzinfo) -> date:
    return line.entry.occurred_at.astimezone(zone).date()


def speaker_of(entry: Item) -> str:
    name = "" if entry.kind == "note" else entry.key if entry.kind == "tool_call" else entry.actor or entry.role
    return " ".join(name.replace("[#", "[ #").split())[:_LONGEST_NAME] if name else ""


def label_of(line: Line, zone: tzinfo) -> str:
    return ", ".join(filter(None, (day_name(day_of(line, zone)), speaker_of(line.entry))))


def run_on(text: str, more: str) -> str:
    """Chinese punctuation carries its own space."""
    return text + more if text[-1:] in "。！？：；" else f"{text} {more}"


def quoted(line: Line, zone: tzinfo, before: Line | None = None) -> str:
    """The line's own words, after the words that it stands under; and with the time of a commit that lacks one."""
    text, passage, entry = line.text, line.passage, line.entry
    if passage.form == "code" and "`" not in text:
        text = f"`{text}`"
    repeated = before and before.entry is entry and passage.lead in (before.passage.lead, before.passage.text)
    if passage.lead and passage.opens and width(passage.lead) <= _LONGEST_LEAD and not repeated:
        text = run_on(f"{passage.lead}:" if passage.lead[-1].isalnum() else passage.lead, text)
    if line.signs & signs.HASH and not _TIME.search(text):
        if heading := _TIME.search(passage.heading):
            return f"({heading[0]}) {text}"
        if entry.time_exact and entry.kind == "message":
            return f"({entry.occurred_at.astimezone(zone):%H:%M}) {text}"
    return text


def dated(line: Line, zone: tzinfo) -> Statement:
    """The line as it stands alone: with its day and its speaker."""
    return Statement(f"{label_of(line, zone)}: {quoted(line, zone)}", line.sources)


def unlabelled(written: str, source: Item | None = None) -> str:
    """Without its bullet and its day; and, given its source, without its speaker or title."""
    text = _LABEL.sub("", written)
    return _TITLE.sub("", text).removeprefix(f"{speaker_of(source)}: ") if source else text
