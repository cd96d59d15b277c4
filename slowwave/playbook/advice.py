"""A warning before a command that has kept failing, a fix after a known error, and otherwise nothing."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from slowwave.model.item import Item
from slowwave.model.kinds.awareness import StoredAnswer
from slowwave.model.kinds.playbook import Fix
from slowwave.playbook.entries import holding, latest
from slowwave.playbook.errors import cue, endpoint, error_lines, likeness
from slowwave.playbook.slips import slip_in
from slowwave.playbook.suggestions import offered, suggestions
from slowwave.text.shell import Command, commands
from slowwave.warehouse.snapshot import Snapshot

MOST_CHARACTERS = 1000
_MOST = 2
_ALIKE = 0.7
_LINES_READ = 12
_QUOTED = re.compile(r"""['"`]([\w@/.-]+)['"`]""")


class Advice(NamedTuple):
    id: str
    kind: str  # "warning", "fix" or "suggestion"
    text: str
    sources: list[str]


def advise(
    snapshot: Snapshot, command: str | None, error: str | None, contexts: Collection[str] | None
) -> list[Advice]:
    """With an error, the command only tells apart fixes that belong to another command."""
    projects = None if contexts is None else ["", *contexts]
    fixes = [fix for fix in latest(snapshot, "fix", projects) if fix.text]
    if error:
        once = [remedy for remedy in latest(snapshot, "remedy", projects) if remedy.text]
        known, run, slip = [*fixes, *once], commands(command or ""), slip_in(command or "", error)
        lines = error_lines(error, most=_LINES_READ)
        found = [fix for fix in known if slip in Fix.of(fix).signatures]
        found = found or _for_an_error(known, lines, run) or _for_what_is_not_installed(known, lines, run)
        if not found and not lines:  # the output was cut, or says only that it failed
            found = _for_a_command([fix for fix in fixes if not Fix.of(fix).error], run)
    else:
        trapped = [fix for fix in fixes if Fix.of(fix).warns]
        found = _for_a_command(trapped, commands(command)) if trapped and command else []
    advice: list[Advice] = []
    remedies = set()
    for fix in holding(snapshot, found):
        fits = len(fix.text) + sum(len(each.text) + 1 for each in advice) <= MOST_CHARACTERS
        if fits and Fix.of(fix).remedy not in remedies:
            remedies.add(Fix.of(fix).remedy)
            advice.append(Advice(fix.id, "fix" if error else "warning", fix.text, fix.needs_all))
    if error and not any(Fix.of(fix).worked for fix in found):
        advice += _suggested(snapshot, error, contexts, MOST_CHARACTERS - sum(len(each.text) + 1 for each in advice))
    return advice[:_MOST]


def _suggested(snapshot: Snapshot, error: str, contexts: Collection[str] | None, room: int) -> list[Advice]:
    met = error_lines(error, most=_LINES_READ)
    for each in reversed(suggestions(snapshot, contexts)):
        alike = any(likeness(line, StoredAnswer.of(each).signature) >= _ALIKE for line in met)
        if alike and len(text := offered(snapshot, each)) <= room:
            return [Advice(each.id, "suggestion", text, [each.id])]
    return []


def springs(trap: dict[str, Any], name: str, flags: Collection[str]) -> bool:
    return name == trap["name"] and set(trap["with"]) <= set(flags) and set(trap["without"]).isdisjoint(flags)


def _for_a_command(fixes: Sequence[Item], run: Sequence[Command]) -> list[Item]:
    def applies(fix: Fix) -> bool:
        prepared = fix.way == "step" and any(f"`{command.name}" in fix.remedy for command in run)
        return not prepared and any(springs(trap, each.name, each.flags) for trap in fix.warns for each in run)

    return sorted((fix for fix in fixes if applies(Fix.of(fix))), key=lambda fix: -Fix.of(fix).sessions)


def _for_an_error(fixes: Sequence[Item], lines: dict[str, str], run: Sequence[Command]) -> list[Item]:
    # A fix for a file that is not there is also known by the file's name.
    met = [*lines, *(re.split(r"[/\s]", line)[-1] for line in lines.values() if cue("errors", "missing").search(line))]
    programs = {command.name.split()[0] for command in run}
    scored = []
    for item in fixes:
        fix = Fix.of(item)
        close = max((likeness(one, other) for one in met for other in fix.signatures), default=0)
        # Another spelling of one command is no help to a different program with the same complaint.
        elsewhere = fix.way == "change" and programs and programs.isdisjoint(name.split()[0] for name in fix.names)
        other_address = fix.endpoint and run and all(endpoint(command.words) != fix.endpoint for command in run)
        if close >= _ALIKE and not elsewhere and not other_address and not _mends_another(fix, lines.values()):
            scored.append(((close, fix.worked, fix.sessions), item))
    return [item for _, item in sorted(scored, key=lambda each: each[0], reverse=True)]


def _mends_another(fix: Fix, lines: Collection[str]) -> bool:
    """Its remedy is for the very thing that its error named, and this error names something of another family."""
    named = _QUOTED.search(fix.error)
    if not named or named[1] not in fix.remedy or not any(map(_QUOTED.search, lines)):
        return False
    return not any(named[1].split("/")[0] in line for line in lines)


def _for_what_is_not_installed(fixes: Sequence[Item], lines: dict[str, str], run: Sequence[Command]) -> list[Item]:
    """Installing all of a project's dependencies mends the lack of any of them, if the same program wants it."""
    absent, programs = cue("errors", "absent"), {command.name.split()[0] for command in run}
    if not any(map(absent.search, lines.values())):
        return []
    for item in fixes:
        fix = Fix.of(item)
        if absent.search(fix.error) and _installs_all(fix) and programs & {name.split()[0] for name in fix.names}:
            return [item]
    return []


def _installs_all(fix: Fix) -> bool:
    steps = commands(fix.remedy.split("`")[1]) if fix.way == "step" else ()
    return any(step.purpose == "install" and set(step.words) <= {*step.name.split(), *step.flags} for step in steps)
