"""Keyed reads of what trials rest on: revisions, moves, observers, attempts and their outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from slowwave.model.item import OWNER, Item
from slowwave.model.trials import Status
from slowwave.skills.trials.lifecycle import digest_of
from slowwave.warehouse.snapshot import Snapshot

_PAGE = 200


@dataclass(frozen=True, slots=True)
class Observed:
    attempt: Item
    outcomes: list[Item]
    decision: Item | None


def latest(snapshot: Snapshot, kind: str, key: str, *, derived: bool = True) -> Item | None:
    found = snapshot.select("kind = ? AND key = ?", kind, key, derived=derived, order="seq DESC", limit=1)
    return found[0] if found else None


def revisions(snapshot: Snapshot) -> list[Item]:
    """Oldest first. A behaviour that is declared again after another has a second item with the same digest."""
    return snapshot.select("kind = 'revision'", derived=True)


def status_of(snapshot: Snapshot, digest: str) -> Status:
    move = latest(snapshot, "move", digest)
    status: Status = move.body["to"] if move else "proposed"
    return status


def names_of(snapshot: Snapshot, revision: Item) -> dict[str, int]:
    """Each id by which an attempt may name the revision, and the event after which it may."""
    digest = revision.body["digest"]
    known = snapshot.of_kind("skill", "revision", key=revision.key)
    return {digest: 0} | {item.id: 0 if item.derived else item.seq for item in known if digest_of(item.body) == digest}


def open_request(snapshot: Snapshot, digest: str) -> Item | None:
    """The latest request to retire or retry the revision, unless it has been met."""
    request = latest(snapshot, "skill_request", digest, derived=False)
    if request is None or not request.trusted:
        return None
    if request.body["action"] == "retire":
        return None if status_of(snapshot, digest) == "revoked" else request
    trial = latest(snapshot, "trial", digest)
    return None if trial and trial.body["last_event"] >= request.seq else request


def observers(snapshot: Snapshot) -> list[str]:
    """The grants in force that make their holders independent observers."""
    grants = {grant.key: grant for grant in snapshot.select("kind = 'grant'", derived=False)}.values()
    return sorted(g.id for g in grants if g.body["independent"] and "record_outcome" in g.body["permissions"])


def verifiers(snapshot: Snapshot) -> dict[str, Item]:
    """The verifier that the owner has named for each family."""
    named = {
        item.key or "": item for item in snapshot.select("kind = 'verifier' AND principal = ?", OWNER, derived=False)
    }
    return {family: item for family, item in named.items() if item.body["command"]}


def attempts(
    snapshot: Snapshot, family: str, condition: str, *parameters: object, after: int = 0, newest_first: bool = False
) -> Iterator[Observed]:
    """The family's attempts that meet an SQLite condition, read a page at a time."""
    before = snapshot.last_seq + 1
    where = f"kind = 'attempt' AND key = ? AND seq > ? AND seq < ? AND {condition}"
    order = "seq DESC" if newest_first else "seq"
    while page := snapshot.select(where, family, after, before, *parameters, derived=False, order=order, limit=_PAGE):
        outcomes = defaultdict(list)
        for outcome in snapshot.targeting((attempt.id for attempt in page), "outcome"):
            outcomes[outcome.target].append(outcome)
        decisions = snapshot.fetch(attempt.body["decision"] for attempt in page if attempt.body.get("decision"))
        for attempt in page:
            yield Observed(attempt, outcomes[attempt.id], decisions.get(attempt.body.get("decision", "")))
        after, before = (after, page[-1].seq) if newest_first else (page[-1].seq, before)
