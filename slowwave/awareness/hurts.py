"""Gaps in coding work: failures that keep coming back with no fix, and rules that keep being broken."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from slowwave.awareness.gap import CITED, Gap, stake_of
from slowwave.knowledge.breaches import breaks
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.projects import names_of
from slowwave.model.item import fingerprint
from slowwave.model.kinds.playbook import Fix
from slowwave.model.report import counted, one_line
from slowwave.playbook.entries import holding, latest
from slowwave.playbook.records import sessions_by_project
from slowwave.playbook.suggestions import failure_key
from slowwave.playbook.troubles import Trouble
from slowwave.text.shell import Command, commands
from slowwave.warehouse.snapshot import Snapshot

_UNMENDED = (
    '`{command}` failed with "{error}" in {sessions} sessions, and no fix for it is known. What mends or avoids it?'
)
_LINTED = (
    '`{command}` refused code with "{error}" in {sessions} sessions. How should code be written to pass this rule?'
)


def unmended_failures(snapshot: Snapshot) -> Iterator[Gap]:
    for project, sessions in sessions_by_project(snapshot).items():
        fixes = list(map(Fix.of, holding(snapshot, latest(snapshot, "fix", names_of(snapshot, project)))))
        mended = {signature for fix in fixes if fix.worked for signature in fix.signatures}
        explained = {signature for fix in fixes for signature in fix.signatures}
        met: defaultdict[str, list[tuple[str, Trouble]]] = defaultdict(list)
        for session in sessions:
            for trouble in (each for each in session.troubles if each.error):
                if not trouble.is_among(explained if trouble.linted else mended):
                    met[trouble.signature].append((session.record, trouble))
        asked_about: set[str] = set()
        for signature, times in sorted(met.items(), key=lambda each: -len(each[1])):
            calls, spread = [trouble.call for _, trouble in times], len({record for record, _ in times})
            # One failure often prints several lines.
            if not _hurts(snapshot, times) or asked_about.issuperset(calls):
                continue
            asked_about.update(calls)
            trouble = min((trouble for _, trouble in times), key=lambda each: len(each.command))
            text = (_LINTED if trouble.linted else _UNMENDED).format(
                command=trouble.command, error=one_line(trouble.error, 200), sessions=spread
            )
            key, cited = failure_key(project, signature), (*dict.fromkeys([trouble.call, *calls[-CITED:]]),)
            stake = stake_of(len(calls))
            yield Gap("unmended_failure", key, text, stake, cited, "error", project=project, signature=signature)


def _hurts(snapshot: Snapshot, times: Sequence[tuple[str, Trouble]]) -> bool:
    """An error that agents answer by editing, as a test's or a compiler's is, is ordinary work.

    A linter's rule is the exception: code that keeps breaking the same one could have been written right.
    """
    left = [(record, trouble) for record, trouble in times if trouble.linted or not trouble.edited]
    recurs = len({record for record, _ in left}) >= snapshot.policy.awareness.recurring_after
    return recurs and 2 * len(left) > len(times) and _is_a_command(snapshot, left[-1][1])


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
