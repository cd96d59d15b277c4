"""Reads each conversation that used tools, and brings its project's playbook up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.projects import canonical, names_of
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.playbook.commands import command_drafts
from slowwave.playbook.drafts import Draft, retired, versions
from slowwave.playbook.entries import key_in, latest
from slowwave.playbook.files import file_checks
from slowwave.playbook.findings import findings_in, reconciled
from slowwave.playbook.fixes import fix_drafts
from slowwave.playbook.handoffs import handoff_drafts
from slowwave.playbook.records import record_of, session_of
from slowwave.playbook.turns import Turn, events_of, turns_of
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

# Raise it when the way of learning changes. The cursors then start again, and what is no longer derived is retired.
METHOD = 1
_SESSIONS_WEIGHED = 300  # a project's latest, so that a cycle's cost does not grow with history
_FINDINGS_COMPARED = 1000


@step(rederives=True)
def read_sessions(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(f"playbook_sessions_{METHOD}", ("tool_call", "message", "retract"))
    retracted = snapshot.fetch(item.target or "" for item in batch.items if item.kind == "retract")
    arrived = [item for item in (*batch.items, *retracted.values()) if item.conversation]
    fresh = {item.id for item in arrived}
    drafts: defaultdict[str, dict[tuple[str, str], Draft]] = defaultdict(dict)
    stated: defaultdict[str, list[Item]] = defaultdict(list)
    for conversation in dict.fromkeys(item.conversation or "" for item in arrived):
        for project, turns in _by_project(snapshot, conversation).items():
            for draft in _drafts(snapshot, project, conversation, turns):
                known = drafts[project].setdefault((draft.body.KIND.name, draft.name), draft)
                drafts[project][draft.body.KIND.name, draft.name] = max(draft, known, key=lambda each: each.at)
            if project and _has_a_person(turns):
                stated[project] += [item for item in findings_in(turns, project) if item.needs_all[0] in fresh]
    changes = Changes().processed(batch)
    for project, found in drafts.items():
        changes.derive(_newer_versions(snapshot, project, list(found.values())))
    for project, findings in stated.items():
        changes.derive(_new_findings(snapshot, project, findings, fresh))
    return _counted(changes)


@step(rederives=True)
def write_playbook(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(f"playbook_entries_{METHOD}", ("session_record",), derived=True)
    changes = Changes().processed(batch)
    for project in sorted({canonical(snapshot, item.context[0]) if item.context else "" for item in batch.items}):
        names = names_of(snapshot, project) if project else {""}
        records = latest(snapshot, "session_record", names, _SESSIONS_WEIGHED)[:_SESSIONS_WEIGHED]
        sessions = [session_of(record) for record in reversed(records)]
        drafts = [*(command_drafts(sessions) if project else ()), *fix_drafts(sessions)]
        stored = [item for kind in ("command", "fix", "remedy") for item in latest(snapshot, kind, names)]
        changes.derive(versions(snapshot, project, drafts, [item for item in stored if item.origin != "teacher"]))
    return _counted(changes)


@step("files", in_backfill=False)
def check_named_files(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return Changes().derive(file_checks(snapshot))


def _by_project(snapshot: Snapshot, conversation: str) -> dict[str, list[Turn]]:
    """The conversation's turns that still stand, by project. Nothing, if it used no tools."""
    if not snapshot.exists(conversation=conversation, kind="tool_call", derived=False):
        return {}
    events, found = events_of(snapshot, conversation), defaultdict(list)
    projects = {name: canonical(snapshot, name) for name in {name for item in events for name in item.context[:1]}}
    for item in events:
        found[projects[item.context[0]] if item.context else ""].append(item)
    return {name: turns_of(items) for name, items in found.items()}


def _drafts(snapshot: Snapshot, project: str, conversation: str, turns: Sequence[Turn]) -> Iterator[Draft]:
    record, cited = record_of(turns)
    yield Draft(conversation, max(turn.item.occurred_at for turn in turns), "", record, (), cited)
    if project and _has_a_person(turns):
        yield from handoff_drafts(turns, snapshot.policy.zone)


def _has_a_person(turns: Sequence[Turn]) -> bool:
    """A subagent's conversation has none, and its work is part of its parent's."""
    return any(turn.item.origin == "person" for turn in turns)


def _newer_versions(snapshot: Snapshot, project: str, drafts: Sequence[Draft]) -> Iterator[Item]:
    """A session that arrives late does not replace the handoff of a later one on its branch."""
    for draft in drafts:
        stored = snapshot.newest(draft.body.KIND.name, key=key_in(project, draft.name))
        later = [old for old in stored if old.text and old.occurred_at > draft.at]
        if not later or set(draft.quoted) & set(later[0].needs_all):
            yield from versions(snapshot, project, [draft], stored)


def _new_findings(snapshot: Snapshot, project: str, findings: Sequence[Item], read: set[str]) -> list[Item]:
    """Also retires what was once found in the evidence that was read, and no longer is."""
    found = {item.id: item for item in findings}
    keys = [key_in(name, sort) for name in names_of(snapshot, project) for sort in ("decision", "cause")]
    stored = snapshot.find(kind="finding", key=keys, derived=True, order="-seq", limit=_FINDINGS_COMPARED)[::-1]
    states = item_states(snapshot, stored)
    standing = [item for item in stored if item.text and states[item.id] == "active"]
    own = [item for item in standing if item.origin != "teacher"]
    lapsed = [item for item in own if item.needs_all[0] in read and item.id not in found]
    new = [item for item in found.values() if item.id not in states]
    kept = reconciled(new, [item for item in standing if item not in lapsed])
    return [*kept, *(replace(retired(item, snapshot.clock), key=None) for item in lapsed)]


def _counted(changes: Changes) -> Changes:
    figures = {"command": "commands", "fix": "fixes", "handoff": "handoffs", "finding": "findings"}
    changes.figures.update(figures[item.kind] for item, _ in changes.items if item.text and item.kind in figures)
    return changes


STEPS: tuple[Step, ...] = (read_sessions, write_playbook, check_named_files)
