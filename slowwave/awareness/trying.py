"""Whether a suggested fix worked when it was tried. That confirms or withdraws it, and moves its teacher's trust."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slowwave.knowledge.projects import names_of
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import StoredAnswer
from slowwave.model.kinds.teachers import Assessment
from slowwave.playbook.records import session_of
from slowwave.playbook.suggestions import BY_OUTCOME, outcomes, suggestions
from slowwave.playbook.troubles import Trouble
from slowwave.playbook.turns import Turn, events_of, turns_of
from slowwave.teachers.record import assessment
from slowwave.teachers.trust import Result
from slowwave.text.shell import Command, commands
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_CODE = re.compile(r"```\w*\n(.+?)```|`([^`\n]+)`", re.DOTALL)
_REACH = 12  # calls after the failure


def judge_suggestions(snapshot: Snapshot) -> Changes:
    batch = snapshot.pending("suggestions", ["session_record"], derived=True)
    changes = Changes().processed(batch)
    for suggestion in suggestions(snapshot, None):
        earlier = outcomes(snapshot, suggestion)
        known = {each.id for each in earlier}
        new = list(
            {each.id: each for each in _trials(snapshot, suggestion, batch.items) if each.id not in known}.values()
        )
        scores = [Assessment.of(each).score for each in (*earlier, *new)]
        if new and 2 * sum(scores) < len(scores):
            new[-1].replaces = suggestion.id
        changes.derive(new).count(suggestions_tried=len(new))
    return changes


def failed_suggestions(snapshot: Snapshot, key: str) -> list[Item]:
    """The answers to one question that were withdrawn because of how they turned out."""
    answers = snapshot.of_kind("answer", key=key)
    verdicts = (each for each in snapshot.replacing(answer.id for answer in answers) if each.kind == "assessment")
    withdrawn = {each.replaces for each in verdicts if Assessment.of(each).by == BY_OUTCOME}
    return [answer for answer in answers if answer.id in withdrawn]


def repeats(answer: str, earlier: str) -> bool:
    """It names no command that the earlier one did not."""
    new, old = ({command.text for command in _named_in(text)} for text in (answer, earlier))
    return bool(new) and new <= old


def _named_in(answer: str) -> list[Command]:
    return [command for found in _CODE.findall(answer) for command in commands("".join(found))]


def _trials(snapshot: Snapshot, suggestion: Item, records: Sequence[Item]) -> Iterator[Item]:
    answer = StoredAnswer.of(suggestion)
    projects = {name for project in suggestion.context for name in names_of(snapshot, project)}
    records = [record for record in records if not projects or projects.intersection(record.context)]
    met = (each for record in records for each in session_of(record).troubles if each.signature == answer.signature)
    for trouble in met:
        if (failure := snapshot.get(trouble.call)).occurred_at < suggestion.occurred_at:
            continue
        turns = turns_of(events_of(snapshot, failure.conversation or ""))
        if verdict := _verdict(answer.answer, trouble, turns):
            result = Result(answer.teacher, answer.topic, answer.template, float(verdict.worked))
            yield replace(
                assessment(result, answer.call or suggestion.id, BY_OUTCOME),
                id=make_id("assessment", suggestion.id, verdict.item.id),
                occurred_at=snapshot.clock,
                needs_all=[suggestion.id, verdict.item.id],
            )


def _verdict(answer: str, trouble: Trouble, turns: Sequence[Turn]) -> Turn | None:
    """The next run of what failed, once the suggestion was followed. Another error there shows nothing either way."""
    # An answer often quotes the command that failed. To run that again is not to follow it.
    failed = {command.text for command in commands(trouble.command)}
    suggested = [command for command in _named_in(answer) if command.role != "aside" and command.text not in failed]
    calls = [turn for turn in turns if turn.commands and turn.ran]
    start = next((place + 1 for place, turn in enumerate(calls) if turn.item.id == trouble.call), len(calls))
    followed = False
    for turn in calls[start : start + _REACH]:
        followed = followed or any(_follows(command, each) for command in turn.commands for each in suggested)
        if any(command.name == trouble.name for command in turn.commands):
            return turn if followed and (turn.worked or trouble.signature in dict(turn.errors)) else None
    return None


def _follows(command: Command, suggested: Command) -> bool:
    return command.name == suggested.name and set(suggested.words) <= set(command.words)
