"""The projects that cycles have seen."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from slowwave.dashboard.pages.project import described
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.projects import NO_PROJECT, canonical
from slowwave.warehouse.listings import narrowed

_SEEN = """
    SELECT name, count(DISTINCT conversation) AS sessions, max(occurred_at) AS latest
    FROM (SELECT unnest(context) AS name, conversation, occurred_at FROM evidence) GROUP BY name"""
_IN_A_REPORT = 4  # and as many times more as a report holds pages


@dataclass(frozen=True)
class Seen:
    name: str
    sessions: int
    latest: datetime


def read(visit: Visit) -> Context:
    pools = defaultdict(list)
    with narrowed(visit.snapshot, kind="constraint") as views:
        for row in views.sql(_SEEN):
            pools[canonical(visit.snapshot, row["name"])].append(row)
    seen = [
        Seen(name, sum(row["sessions"] for row in rows), max(row["latest"] for row in rows))
        for name, rows in sorted(pools.items())
        if visit.wants(name)
    ]
    seen.sort(key=lambda project: project.latest, reverse=True)
    projects = visit.listed("projects", 50 if visit.live else _IN_A_REPORT, seen)
    details = [] if visit.live else [described(visit, project.name) for project in projects]
    return {"projects": projects, "details": details, "no_project": NO_PROJECT}
