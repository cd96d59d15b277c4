"""The lines of a project's playbook with which a briefing and MEMORY.md open."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta

from slowwave.model.item import Item
from slowwave.model.kinds.playbook import Finding, Fix, Handoff, KnownCommand
from slowwave.playbook.entries import holding, key_in, latest
from slowwave.warehouse.snapshot import Snapshot

PURPOSES = ("check", "test", "lint", "format", "types", "build", "install", "run", "script")
_MOST_TRAPS, _MOST_HANDOFFS, _MOST_DECISIONS = 4, 3, 3
_VARIABLE = re.compile(r"\b[A-Z]+(?:_[A-Z0-9]+)+\b")
_OTHER_BRANCHES = timedelta(days=3)  # before the latest handoff


def known_commands(snapshot: Snapshot, projects: Collection[str] | None) -> list[Item]:
    """The main command for each purpose first, then the others."""
    by_use = sorted(
        holding(snapshot, latest(snapshot, "command", projects)), key=lambda c: -KnownCommand.of(c).sessions
    )
    main: dict[tuple[str, ...], Item] = {}
    for command in by_use:
        main.setdefault((KnownCommand.of(command).purpose, *command.context), command)

    def place(command: Item) -> tuple[bool, int]:
        purpose = KnownCommand.of(command).purpose
        return main[purpose, *command.context] is not command or purpose == "script", PURPOSES.index(purpose)

    return sorted(by_use, key=place)


def known_traps(snapshot: Snapshot, projects: Collection[str] | None) -> list[Item]:
    """The fixes that were needed most often, one for each remedy. The rest wait for their error."""
    fixes = [fix for fix in holding(snapshot, latest(snapshot, "fix", projects)) if Fix.of(fix).sessions > 2]
    by_remedy: dict[str, Item] = {}
    for fix in sorted(fixes, key=lambda fix: -Fix.of(fix).sessions):
        by_remedy.setdefault(Fix.of(fix).remedy, fix)
    return [fix for fix in by_remedy.values() if not _is_said_by_another(fix, by_remedy.values())][:_MOST_TRAPS]


def _is_said_by_another(fix: Item, traps: Iterable[Item]) -> bool:
    """A failure that printed no error, and is put down to a variable that another trap's error names."""
    if Fix.of(fix).error or Fix.of(fix).way != "explanation":
        return False
    errors = " ".join(Fix.of(trap).error for trap in traps if trap.context == fix.context)
    return not set(_VARIABLE.findall(errors)).isdisjoint(_VARIABLE.findall(Fix.of(fix).remedy))


def handoffs(snapshot: Snapshot, projects: Collection[str] | None, branch: str | None = None) -> list[Item]:
    """That of the caller's branch alone, if there is one. Otherwise the latest few."""
    found = holding(snapshot, latest(snapshot, "handoff", projects, limit=50))
    if own := [item for item in found if branch and Handoff.of(item).branch == branch]:
        return own[:1]
    return [item for item in found[:_MOST_HANDOFFS] if found[0].occurred_at - item.occurred_at <= _OTHER_BRANCHES]


def decisions(snapshot: Snapshot, projects: Collection[str]) -> list[Item]:
    """The latest that still stand."""
    keys = [key_in(project, "decision") for project in projects]
    found = holding(snapshot, snapshot.find(kind="finding", key=keys, derived=True, order="-occurred_at", limit=20))
    return [item for item in found if Finding.of(item).sort == "decision"][:_MOST_DECISIONS]
