"""One project: what its agent is told, what that has cost and helped, and its rules and playbook."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from slowwave.dashboard.pages.review import undecided
from slowwave.dashboard.pages.rules import rules_of
from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Paged, Visit
from slowwave.knowledge.projects import NO_PROJECT, canonical, names_of
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.errors import NotFoundError
from slowwave.model.item import Item
from slowwave.model.kinds import traits
from slowwave.operations.alarms import stalled
from slowwave.playbook.entries import latest
from slowwave.recall.opening import opening, owners_rules
from slowwave.review.entries import projects_of
from slowwave.skills.status import withheld_skills
from slowwave.warehouse.hook_log import HookLog
from slowwave.warehouse.listings import narrowed

_KINDS = ("command", "fix", "handoff", "finding")
_SESSIONS = "SELECT DISTINCT conversation FROM evidence WHERE list_has_any(context, ?::VARCHAR[])"


@dataclass(frozen=True)
class Use:
    """What the hooks noted in the project's sessions."""

    sessions: int
    tokens: int
    fixes_offered: int
    retries: list[bool]  # whether the next try worked
    shown: Counter[str]


@dataclass(frozen=True)
class Part:
    entries: Paged[Item]
    quoted: dict[str, Quote]
    doubted: set[str]  # the agent is no longer told these


@dataclass(frozen=True)
class Project:
    told: str
    tokens: int
    use: Use
    playbook: list[Part]


def read(visit: Visit) -> Context:
    name = canonical(visit.snapshot, visit.asked.get("name", ""))
    waiting = sum(name in projects_of(visit.snapshot, matter.item) for matter in undecided(visit))
    return {**described(visit, name), "waiting": waiting, "everywhere": name == NO_PROJECT}


def described(visit: Visit, name: str) -> Context:
    snapshot = visit.snapshot
    contexts = [name, *sorted(names_of(snapshot, name) - {name})]
    with narrowed(snapshot, kind="constraint") as views:
        conversations = [row["conversation"] for row in views.sql(_SESSIONS, contexts)]
    if not conversations and name != NO_PROJECT and visit.live:
        raise NotFoundError(f'No cycle has seen a project called "{name}".')
    rules = owners_rules(snapshot, contexts)
    withheld = withheld_skills(snapshot, "a conversation that has yet to begin")
    told = "\n\n".join(opening(snapshot, contexts, rules, withheld, stalled(snapshot)).blocks)
    playbook = [_part(visit, kind, [""] if name == NO_PROJECT else contexts) for kind in _KINDS]
    project = Project(told, len(told.encode()) // 4, _use(visit, conversations), playbook)
    return {"name": name, "project": project, **rules_of(visit, contexts)}


def _use(visit: Visit, conversations: Sequence[str | None]) -> Use:
    logs = [HookLog(visit.session.space, f"{conversation}/").entries for conversation in conversations]
    entries = [entry for log in logs for entry in log]
    return Use(
        sessions=sum(map(bool, logs)),
        tokens=sum(entry.get("tokens", 0) for entry in entries),
        fixes_offered=sum("fix_for" in entry for entry in entries),
        retries=[entry["worked"] for entry in entries if "worked" in entry],
        shown=Counter(id for entry in entries for id in set(entry.get("shown", ()))),
    )


def _part(visit: Visit, kind: str, projects: Sequence[str]) -> Part:
    snapshot = visit.snapshot
    found = [entry for entry in latest(snapshot, kind, projects) if entry.text and visit.wants(entry.text)]
    states = item_states(snapshot, found)
    entries = visit.listed(traits(kind).labels, 10, [entry for entry in found if states[entry.id] == "active"])
    doubted = {id for id, validity in validities(snapshot, entries.rows).items() if validity != "current"}
    return Part(entries, quotes(snapshot, entries), doubted)
