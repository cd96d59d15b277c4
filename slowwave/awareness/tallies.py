"""Questions that ask for a count or a ranking of tools, errors or promises. The tables answer those, not a search."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from slowwave.awareness.answers import Answer, cite
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.report import counted, one_line
from slowwave.playbook.turns import Turn, turns_of
from slowwave.promises.commitments import open_commitments
from slowwave.recall.scope import applies
from slowwave.teachers.questions import key_terms, plain
from slowwave.text.cues import cues
from slowwave.warehouse.snapshot import Snapshot

_RANKED = 3
Named = list[tuple[str, Item]]


def from_tables(snapshot: Snapshot, question: str, context: Collection[str] | None) -> Answer | None:
    """A word that the tables cannot honour, such as a date, leaves the question to others: a total would be wrong."""
    words, text = cues("tallies"), plain(question)
    asks = {name for name, pattern in words.items() if re.search(pattern, text)}
    if asks.isdisjoint({"count", "ranking"}):
        return None
    rest = key_terms(re.sub("|".join(words.values()), " ", text), with_pairs=False)
    if "promises" in asks:
        return None if rest or "count" not in asks else _promises(snapshot, "overdue" in asks, context)
    if asks.isdisjoint({"tools", "commands", "errors", "failing", "using"}):
        return None
    turns = _calls(snapshot, context)
    names: Callable[[Turn], set[str]] = _commands if "commands" in asks else lambda turn: {turn.tool}
    if rest:  # it must be the name of a tool or a command
        turns = [turn for turn in turns if any(key_terms(name) == rest for name in {turn.tool, *_commands(turn)})]
    failed = [turn for turn in turns if turn.failed]
    if not turns:
        return None
    if "count" in asks:
        total = f"{len(failed):,} of {counted(len(turns), 'call')} failed."
        return _answer(total, [turn.item for turn in (failed or turns)[-_RANKED:]])
    if "errors" in asks and asks.isdisjoint({"tools", "commands"}):
        lines = {signature: one_line(line, 120) for turn in failed for signature, line in turn.errors}
        return _ranking([(f'"{lines[key]}"', turn.item) for turn in failed for key, _ in turn.errors[:1]], "time")
    some, noun = (turns, "call") if asks.isdisjoint({"errors", "failing"}) else (failed, "failure")
    return _ranking([(name, turn.item) for turn in some for name in sorted(names(turn))], noun)


def _calls(snapshot: Snapshot, context: Collection[str] | None) -> list[Turn]:
    calls = [call for call in snapshot.of_kind("tool_call") if applies(call.context, context)]
    states = item_states(snapshot, calls)
    return turns_of([call for call in calls if states[call.id] == "active" and ToolCall.of(call).answered])


def _commands(turn: Turn) -> set[str]:
    """Of a script that failed, it is not recorded which command did. So only a call with one real command counts."""
    doing = {command.name for command in turn.commands if command.role != "aside"}
    return doing if len(doing) == 1 else set()


def _ranking(found: Named, noun: str) -> Answer | None:
    leaders, examples = Counter(name for name, _ in found).most_common(_RANKED), dict(found)
    told = [f"{name} ({counted(count, noun)})" for name, count in leaders]
    return _answer(", then ".join(told) + ".", [examples[name] for name, _ in leaders]) if leaders else None


def _promises(snapshot: Snapshot, overdue: bool, context: Collection[str] | None) -> Answer:
    promises = [each for each in open_commitments(snapshot) if each.overdue or not overdue]
    items = [item for item in snapshot.fetch(each.id for each in promises).values() if applies(item.context, context)]
    return _answer(f"{counted(len(items), 'overdue promise' if overdue else 'open promise')}.", items[:10])


def _answer(text: str, examples: Sequence[Item]) -> Answer:
    sources, citations = [item.id for item in examples], list(map(cite, examples))
    return Answer(answer=text, status="answered", source="tables", sources=sources, citations=citations)
