"""What awaits the owner, each entry beside its evidence."""

from dataclasses import dataclass

from slowwave.dashboard.pages.conflicts import Side, sides_of
from slowwave.dashboard.quotes import Quote, quotes, quotes_by_id
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.errors import NotFoundError
from slowwave.review.agenda import SORTS, Matter, agenda, evidence_of
from slowwave.review.entries import projects_of
from slowwave.warehouse.snapshot import Snapshot

_AMONG_OTHERS, _ALONE, _QUOTED = 10, 50, 3


@dataclass(frozen=True)
class Card:
    matter: Matter
    withheld: bool
    evidence: list[Quote]
    unquoted: int
    sides: list[Side]


def read(visit: Visit) -> Context:
    snapshot, chosen, project = visit.snapshot, visit.asked.get("sort"), visit.asked.get("project")
    if chosen and chosen not in SORTS:
        raise NotFoundError(f'The review has no part called "{chosen}".')
    waiting = undecided(visit)
    projects = sorted({name for matter in waiting for name in projects_of(snapshot, matter.item)})
    matters = [m for m in waiting if visit.wants(m.text) and (not project or project in projects_of(snapshot, m.item))]
    by_sort = {name: own for name in SORTS if (own := [matter for matter in matters if matter.sort == name])}
    size = _ALONE if chosen or len(by_sort) == 1 else _AMONG_OTHERS
    lists = {
        name: visit.listed(SORTS[name].title.lower(), size, own)
        for name, own in by_sort.items()
        if chosen in (None, name)
    }
    return {
        "chosen": chosen,
        "projects": projects,
        "counts": {name: len(own) for name, own in by_sort.items()},
        "lists": lists,
        "cards": {name: [_card(snapshot, matter) for matter in shown] for name, shown in lists.items()},
        "filtered_out": bool(waiting) and not lists,
    }


def undecided(visit: Visit) -> list[Matter]:
    return [matter for matter in agenda(visit.snapshot) if matter.item.id not in visit.decided]


def _card(snapshot: Snapshot, matter: Matter) -> Card:
    item = matter.item
    if matter.sort == "conflict":
        return Card(matter, False, [], 0, sides_of(snapshot, item.sources))
    ids = evidence_of(snapshot, matter)
    evidence = list(quotes_by_id(snapshot, ids[:_QUOTED]).values())
    return Card(matter, quotes(snapshot, [item])[item.id].withheld, evidence, len(ids[_QUOTED:]), [])
