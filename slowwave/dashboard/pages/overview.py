"""What awaits the owner, the last cycle, and health over time."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from slowwave.dashboard.pages.review import undecided
from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.errors import NotFoundError
from slowwave.model.kinds import traits
from slowwave.model.kinds.kind import Kind
from slowwave.model.kinds.skills import Move
from slowwave.operations.alarms import stalled
from slowwave.operations.serving import served_api, ui_of
from slowwave.review.health import Health, health
from slowwave.tasks.history import CycleRecord
from slowwave.tasks.news import learned_in
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

_PLOTTED = 60  # cycles
_GONE = {"retracted", "superseded", "rejected", "archived"}
# The figures that are plotted, and the section that explains each.
_FIGURES = {
    "backlog": "work",
    "conflicts": "conflicts",
    "overdue": "promises",
    "fired_watches": "promises",
    "waiting_tasks": "work",
    "skills_due": "skills",
    "quarantined": "gate",
    "failed_operations": "work",
}


@dataclass(frozen=True)
class Trend:
    name: str
    label: str
    section: str
    past: list[tuple[CycleRecord, int]]  # as each cycle found it when it began
    now: int


@dataclass(frozen=True)
class Made:
    kind: Kind
    count: int
    examples: list[Quote]


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    recent = _cycles(snapshot, _PLOTTED)
    cycle = _chosen(visit, recent)
    return {
        "alarms": stalled(snapshot),
        "cycle": cycle,
        "waiting": Counter(matter.sort for matter in undecided(visit)),
        "made": _made(snapshot, cycle) if cycle and cycle.status == "completed" else [],
        "moved": _moved(snapshot, cycle) if cycle else [],
        "trends": _trends(health(snapshot), recent[::-1]),
        "cycles": visit.paged("cycles", 10, lambda n: recent if n <= _PLOTTED else _cycles(snapshot, n)),
        "prefect_ui": prefect_ui(snapshot.space.home),
    }


def _cycles(snapshot: Snapshot, limit: int, where: str = "true") -> list[CycleRecord]:
    rows = snapshot.sql(f"FROM cycles WHERE {where} ORDER BY number DESC LIMIT ?", limit)
    return [CycleRecord.model_validate(row) for row in rows]


def _chosen(visit: Visit, recent: list[CycleRecord]) -> CycleRecord | None:
    """The one asked for; else the latest, passing over quick ones that went well."""
    if "cycle" not in visit.asked:
        telling = [cycle for cycle in recent if cycle.scope == "full" or cycle.status != "completed"]
        return next(iter(telling or _cycles(visit.snapshot, 1, "scope = 'full'") or recent), None)
    return chosen_cycle(visit)


def chosen_cycle(visit: Visit) -> CycleRecord:
    number = visit.number("cycle")
    if not (found := _cycles(visit.snapshot, 1, f"number = {number}")):
        raise NotFoundError(f"There is no cycle {number}.")
    return found[0]


def _made(snapshot: Snapshot, cycle: CycleRecord) -> list[Made]:
    found = []
    for kind, (total, newest) in learned_in(snapshot, cycle).items():
        shown = quotes(snapshot, newest).values()
        examples = [each for each in shown if not each.withheld and _GONE.isdisjoint(each.states)]
        found.append(Made(traits(kind), total, examples[:2]))
    return found


def _moved(snapshot: Snapshot, cycle: CycleRecord) -> list[tuple[str, str]]:
    """The skills whose status the cycle changed, each with its new one."""
    after = snapshot.value("SELECT min(last_derived) FROM cycle_log WHERE id = ?", cycle.id)
    moves = snapshot.find(kind="move", seq=Range(after=after, through=cycle.last_derived), derived=True)
    return [
        (revision.key or "", Move.of(move).to)
        for move in moves
        for revision in snapshot.find(kind="revision", body={"digest": move.key}, limit=1)
    ]


def _trends(now: Health, cycles: list[CycleRecord]) -> list[Trend]:
    assessed = [(cycle, stage.figures) for cycle in cycles for stage in cycle.stages if stage.name == "assess"]
    return [
        Trend(
            name,
            str(Health.model_fields[name].description),
            section,
            [(cycle, figures[name]) for cycle, figures in assessed if name in figures],
            getattr(now, name),
        )
        for name, section in _FIGURES.items()
    ]


def prefect_ui(home: Path) -> str | None:
    """From Prefect's variables and not its settings, which take seconds to import."""
    api = os.environ.get("PREFECT_API_URL", "").rstrip("/")
    if api:
        front = api.removesuffix("/api") if api.endswith("/api") else ""
    else:
        front = ui_of(served) if (served := served_api(home)) else ""
    try:
        parts = urlsplit(os.environ.get("PREFECT_UI_URL") or front)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https"):
        return None
    host = parts.netloc.rpartition("@")[2]  # a password must not end up in a report
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
