"""Gaps in coding work: failures that keep coming back with no fix, and rules that keep being broken."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from slowwave.awareness.gap import CITED, Gap, stake_of
from slowwave.knowledge.breaches import breaks
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.projects import names_of
from slowwave.model.item import fingerprint
from slowwave.model.kinds.playbook import Fix
from slowwave.model.report import counted, one_line
from slowwave.playbook.entries import holding, latest
from slowwave.playbook.errors import cue
from slowwave.playbook.records import sessions_by_project
from slowwave.playbook.suggestions import failure_key
from slowwave.playbook.troubles import Trouble
from slowwave.text.shell import Command, commands
from slowwave.warehouse.snapshot import Snapshot

_MOST_RULES = 3  # of one project's linters
Meetings = list[tuple[str, Trouble]]  # each with its session


def unmended_failures(snapshot: Snapshot) -> Iterator[Gap]:
    for project, sessions in sessions_by_project(snapshot).items():
        fixes = list(map(Fix.of, holding(snapshot, latest(snapshot, "fix", names_of(snapshot, project)))))
        met = [(session.record, trouble) for session in sessions for trouble in session.troubles if trouble.error]
        yield from _failures(snapshot, project, [each for each in met if not each[1].linted], fixes)
        yield from islice(_findings(snapshot, project, [each for each in met if each[1].linted], fixes), _MOST_RULES)


def _failures(snapshot: Snapshot, project: str, met: Meetings, fixes: Sequence[Fix]) -> Iterator[Gap]:
    """An error that agents answer by editing, as a test's or a compiler's is, is ordinary work."""
    mended, asked_about = {signature for fix in fixes if fix.worked for signature in fix.signatures}, set[str]()
    unmended = [(record, trouble) for record, trouble in met if not trouble.is_among(mended)]
    for signature, times in _grouped(unmended, lambda trouble: trouble.signature):
        left = [(record, trouble) for record, trouble in times if not trouble.edited]
        calls = {trouble.call for _, trouble in left}
        recurs = _sessions(left) >= snapshot.policy.awareness.recurring_after and 2 * len(left) > len(times)
        # One failure often prints several lines.
        if recurs and not asked_about >= calls and _is_a_command(snapshot, left[-1][1]):
            asked_about |= calls
            shown = min((trouble for _, trouble in left), key=lambda each: len(each.command))
            text = (
                f'`{shown.command}` failed with "{one_line(shown.error, 200)}" in {_sessions(times)} sessions, '
                "and no fix for it has been confirmed. What mends it?"
            )
            yield _unmended(project, signature, text, shown, times)


def _findings(snapshot: Snapshot, project: str, met: Meetings, fixes: Sequence[Fix]) -> Iterator[Gap]:
    """A linter's rule that new code keeps breaking, though the code could have been written to pass it."""
    explained = {signature for fix in fixes for signature in fix.signatures}
    for rule, times in _grouped(met, linters_rule):
        recurs = _sessions(times) >= snapshot.policy.awareness.recurring_after
        if rule and recurs and 2 * sum(trouble.is_among(explained) for _, trouble in times) < len(times):
            _, commonest = _grouped(times, lambda trouble: trouble.signature)[0]
            shown = min((trouble for _, trouble in commonest), key=lambda each: len(each.command))
            text = (
                f"`{shown.name}` has refused code under the rule {rule} in {_sessions(times)} sessions, as with "
                f'"{one_line(shown.error, 110)}". How should code be written to pass it?'
            )
            yield replace(_unmended(project, rule, text, shown, times), for_a_teacher=True)


def linters_rule(trouble: Trouble) -> str:
    """The name of the rule that a finding comes under, whose message may differ from case to case."""
    rule = cue("errors", "rule").search(trouble.error) if trouble.linted else None
    return rule[0].strip(" ()[]") if rule else ""


def _grouped(met: Meetings, key: Callable[[Trouble], str]) -> list[tuple[str, Meetings]]:
    """What was met in most sessions comes first."""
    groups: defaultdict[str, Meetings] = defaultdict(list)
    for record, trouble in met:
        groups[key(trouble)].append((record, trouble))
    return sorted(groups.items(), key=lambda group: (-_sessions(group[1]), -len(group[1])))


def _sessions(met: Meetings) -> int:
    return len({record for record, _ in met})


def _unmended(project: str, name: str, text: str, shown: Trouble, met: Meetings) -> Gap:
    calls = list(dict.fromkeys(trouble.call for _, trouble in met))
    key, cited = failure_key(project, name), (*dict.fromkeys([shown.call, *calls[-CITED:]]),)
    return Gap(
        "unmended_failure", key, text, stake_of(len(calls)), cited, "error", project=project, signature=shown.signature
    )


def _is_a_command(snapshot: Snapshot, trouble: Trouble) -> bool:
    """One that acts. A search that finds no file has only looked in the wrong place."""
    acts = any(command.role == "acts" for command in commands(trouble.command))
    return acts and snapshot.get(trouble.call).key != trouble.name


def broken_rules(snapshot: Snapshot) -> Iterator[Gap]:
    for project, sessions in sessions_by_project(snapshot).items():
        for rule in constraints_in_force(snapshot, names_of(snapshot, project)):
            breaches = {
                session.record: run.name
                for session in sessions
                for run in session.runs
                if session.at > rule.occurred_at
                and breaks(rule.text, [Command((*run.name.split(), *run.flags), run.name, "", False)])
            }
            if len(breaches) >= snapshot.policy.awareness.recurring_after:
                text = (
                    f'The rule "{one_line(rule.text, 160)}" seems broken in {counted(len(breaches), "later session")}, '
                    f"by `{[*breaches.values()][-1]}`. Is it out of date? If not: slowwave enforce {rule.id}"
                )
                key = fingerprint("broken", rule.id)
                yield Gap("broken_rule", key, text, stake_of(len(breaches)), (rule.id,), private=True)
