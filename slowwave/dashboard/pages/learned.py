"""The items behind one of a cycle's figures."""

from slowwave.dashboard.pages.overview import chosen_cycle
from slowwave.dashboard.quotes import quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.errors import NotFoundError
from slowwave.model.kinds import news, traits
from slowwave.tasks.news import each_learned, recency


def read(visit: Visit) -> Context:
    cycle, kind = chosen_cycle(visit), visit.asked.get("kind", "")
    kinds = [each.name for each in news() if each.name == kind]
    if not (items := sorted(each_learned(visit.snapshot, cycle, kinds), key=recency, reverse=True)):
        raise NotFoundError(f'{cycle.id} learned nothing of the kind "{kind}".')
    shown = visit.listed("entries", 50, [item for item in items if visit.wants(item.text)])
    return {
        "cycle": cycle,
        "kind": traits(kind),
        "count": len(items),
        "shown": shown,
        "quoted": quotes(visit.snapshot, shown),
    }
