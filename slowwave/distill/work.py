"""A week of coding sessions, told by what was built, fixed and decided rather than by what was said along the way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from slowwave.distill.notes import notes_between
from slowwave.knowledge.projects import canonical
from slowwave.model.item import Item, is_unnamed
from slowwave.model.kinds.playbook import Finding
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.model.periods import MONTHS
from slowwave.playbook.findings import findings_in, sort_of_commit
from slowwave.playbook.handoffs import commits_in
from slowwave.playbook.turns import Turn, events_of, turns_of
from slowwave.text.citations import cite
from slowwave.text.passages import width
from slowwave.warehouse.snapshot import Snapshot

_TITLES = ("Built", "Fixed", "Decided", "Causes found", "Reworked")
_CHANGED = re.compile(r"(\d{1,9}) (?:insertion|deletion)s?\(")
_MANY_CUSTOMERS = 10  # in a week; one customer's own space has fewer
_NOTED = {"decision": "Decided", "cause": "Causes found"}


class _Line(NamedTuple):
    title: str
    at: datetime
    words: str
    source: str
    project: str
    size: int  # the lines that a commit changed
    also: tuple[str, ...] = ()  # further sources


def uses_tools(snapshot: Snapshot, entries: Iterable[Item]) -> set[str | None]:
    """The conversations of these entries in which an agent called tools."""
    conversations = {entry.conversation for entry in entries if entry.conversation and entry.kind != "note"}
    return {each for each in conversations if snapshot.exists(conversation=each, kind="tool_call", derived=False)}


def talk_in(
    snapshot: Snapshot, chunks: Iterable[Sequence[Item]], coding: set[str | None], *, keep_people: bool = False
) -> Iterator[list[Item]]:
    """The entries, less those of sessions that used tools in a project. Those sessions are added to `coding`."""
    for chunk in chunks:
        coding |= uses_tools(snapshot, (entry for entry in chunk if entry.context))
        talk = without_customers(snapshot, chunk)
        yield [each for each in talk if each.conversation not in coding or (keep_people and each.origin == "person")]


def without_customers(snapshot: Snapshot, entries: Sequence[Item]) -> Sequence[Item]:
    """Where a bot served many strangers, what it said with each is their own business. Its failures remain."""
    served = {entry.conversation: entry for entry in entries if is_unnamed(entry.actor)}
    if len(uses_tools(snapshot, served.values())) < _MANY_CUSTOMERS:
        return entries
    return [entry for entry in entries if entry.conversation not in served or entry.kind != "message"]


def work_digest(snapshot: Snapshot, sessions: Iterable[str | None], span: tuple[datetime, datetime], room: int) -> str:
    """The sections take turns, each with its largest commit or latest finding first, until the room is spent."""
    zone = snapshot.policy.zone
    found: dict[str, _Line] = {}
    for conversation in sorted(filter(None, sessions)):
        for line in _lines(turns_of(events_of(snapshot, conversation), commits_only=True)):
            if span[0] <= line.at < span[1]:
                line = line._replace(project=canonical(snapshot, line.project))
                found.setdefault(line.words.rpartition(" (")[0] or line.words, line)  # an amended commit is told once
    for note in notes_between(snapshot, *span):
        if (title := _NOTED.get(TeacherNote.of(note).sort)) and note.context:
            source, project = note.needs_all[0], canonical(snapshot, note.context[0])
            # The teacher's wording takes the place of a sentence that was lifted from the same turn.
            found = {key: line for key, line in found.items() if (line.source, line.title) != (source, title)}
            found[note.text] = _Line(title, note.occurred_at, note.text, source, project, 0, tuple(note.needs_all[1:]))
    by_title = defaultdict(list)
    for line in sorted(found.values(), key=lambda line: (line.size, line.at), reverse=True):
        by_title[line.title].append(line)
    turn = {line: place for lines in by_title.values() for place, line in enumerate(lines)}
    chosen = set()
    for line in sorted(found.values(), key=lambda line: (line.title == _TITLES[-1], turn[line])):
        if (cost := width(line.words) + len(line.project) + 16) <= room:
            chosen.add(line)
            room -= cost
    projects = Counter(line.project for line in chosen)
    # The project that a week was nearly all about goes without saying.
    usual = next((name for name, count in projects.items() if count > 0.8 * len(chosen)), None)
    return "\n\n".join(
        "\n".join([f"## {title}", *(_written(line, zone, line.project != usual) for line in lines)])
        for title in _TITLES
        if (lines := sorted(chosen.intersection(by_title[title]), key=lambda line: (line.at, line.words)))
    )


def _lines(turns: Sequence[Turn]) -> Iterator[_Line]:
    items = {turn.item.id: turn.item for turn in turns}

    def line(title: str, words: str, source: str) -> _Line:
        item = items[source]
        size = sum(map(int, _CHANGED.findall(item.text))) if title not in ("Decided", "Causes found") else 0
        return _Line(title, item.occurred_at, words, source, "".join(item.context[:1]), size)

    for words, source in commits_in(turns):
        hash, _, subject = words.partition(" ")
        if (title := sort_of_commit(subject)) in _TITLES:
            yield line(title, f"{subject} ({hash})", source)
    if not any(turn.item.origin == "person" for turn in turns):
        return
    for finding in findings_in(turns, ""):
        body = Finding.of(finding)
        yield line("Decided" if body.sort == "decision" else "Causes found", body.words, finding.needs_all[0])


def _written(line: _Line, zone: tzinfo, with_project: bool) -> str:
    day = line.at.astimezone(zone)
    where = f", {line.project}" if with_project and not re.search(r"\d", line.project) else ""
    return f"- {day.day} {MONTHS[day.month - 1]}{where}: {line.words} {cite([line.source, *line.also])}"
