"""Promises and watches."""

from slowwave.dashboard.quotes import quotes_by_id
from slowwave.dashboard.visit import Context, Visit
from slowwave.promises.commitments import all_commitments
from slowwave.promises.watches import Watch, all_watches


def read(visit: Visit) -> Context:
    every = [promise for promise in all_commitments(visit.snapshot) if visit.wants(promise.text)]
    watches = [watch for watch in all_watches(visit.snapshot) if visit.wants(watch.text)]
    ended = sorted((each for each in every if not each.is_open), key=lambda each: each.made_at, reverse=True)
    pending = visit.listed("open promises", 20, [each for each in every if each.is_open])
    closed = visit.listed("closed promises", 10, ended)
    return {
        "open": pending,
        "closed": closed,
        "quoted": quotes_by_id(visit.snapshot, (promise.id for promise in (*pending, *closed))),
        "watches": visit.listed("watches", 20, sorted(watches, key=_urgency)),
    }


def _urgency(watch: Watch) -> tuple[bool, bool, float]:
    calling = watch.status == "fired" and not watch.acknowledged
    return not calling, watch.status != "armed", -(watch.settled_at or watch.armed_at).timestamp()
