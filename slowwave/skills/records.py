"""Keyed reads of what trials rest on: revisions, moves, observers, attempts and their outcomes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import OWNER, Item
from slowwave.model.kinds.governance import Granted
from slowwave.model.kinds.skills import Attempt, Move, NamedVerifier, Revision, SkillRequest, StoredTrial
from slowwave.model.trials import Status
from slowwave.skills.trials.lifecycle import checksum_of
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

_PAGE = 200


@dataclass(frozen=True, slots=True)
class Observed:
    attempt: Item
    outcomes: list[Item]
    decision: Item | None


def latest(snapshot: Snapshot, kind: str, key: str, *, derived: bool = True) -> Item | None:
    found = snapshot.find(kind=kind, key=key, derived=derived, order="-seq", limit=1)
    return found[0] if found else None


def revisions(snapshot: Snapshot) -> list[Item]:
    """Oldest first. A behaviour that is declared again after another has a second item with the same checksum."""
    return snapshot.find(kind="revision", derived=True)


def status_of(snapshot: Snapshot, checksum: str) -> Status:
    move = latest(snapshot, "move", checksum)
    return Move.of(move).to if move else "proposed"


def names_of(snapshot: Snapshot, revision: Item) -> dict[str, int]:
    """Each id by which an attempt may name the revision, and the event after which it may."""
    checksum = Revision.of(revision).digest
    known = snapshot.of_kind("skill", "revision", key=revision.key)
    return {checksum: 0} | {
        item.id: 0 if item.derived else item.seq for item in known if checksum_of(item.body) == checksum
    }


def open_request(snapshot: Snapshot, checksum: str) -> Item | None:
    """The latest request to retire or retry the revision, unless it has been met."""
    request = latest(snapshot, "skill_request", checksum, derived=False)
    if request is None or not request.trusted:
        return None
    if SkillRequest.of(request).action == "retire":
        return None if status_of(snapshot, checksum) == "revoked" else request
    trial = latest(snapshot, "trial", checksum)
    return None if trial and StoredTrial.of(trial).last_event >= request.seq else request


def observers(snapshot: Snapshot) -> list[str]:
    """The grants in force that make their holders independent observers."""
    grants = {grant.key: grant for grant in snapshot.find(kind="grant", derived=False)}.values()
    return sorted(g.id for g in grants if Granted.of(g).independent and "record_outcome" in Granted.of(g).permissions)


def verifiers(snapshot: Snapshot) -> dict[str, Item]:
    """The verifier that the owner has named for each family."""
    named = {item.key or "": item for item in snapshot.find(kind="verifier", principal=OWNER, derived=False)}
    return {family: item for family, item in named.items() if NamedVerifier.of(item).command}


def retracted(snapshot: Snapshot, items: Collection[Item]) -> set[str]:
    return set(withdrawn_outright(snapshot, [item for item in items if item.kind == "outcome"]))


def attempts(
    snapshot: Snapshot,
    family: str,
    body: Mapping[str, object],
    *,
    after: int = 0,
    newest_first: bool = False,
    with_retracted: bool = False,
) -> Iterator[Observed]:
    """The family's attempts whose bodies pass these filters, read a page at a time."""
    before = snapshot.last_seq + 1
    order = "-seq" if newest_first else "seq"
    while page := snapshot.find(
        kind="attempt",
        key=family,
        seq=Range(after=after, before=before),
        body=body,
        derived=False,
        order=order,
        limit=_PAGE,
    ):
        outcomes = defaultdict(list)
        observed = snapshot.targeting((attempt.id for attempt in page), "outcome")
        gone = set() if with_retracted else retracted(snapshot, observed)
        for outcome in observed:
            if outcome.id not in gone:
                outcomes[outcome.target].append(outcome)
        decisions = snapshot.fetch(id for attempt in page if (id := Attempt.of(attempt).decision))
        for attempt in page:
            yield Observed(attempt, outcomes[attempt.id], decisions.get(Attempt.of(attempt).decision or ""))
        after, before = (after, page[-1].seq) if newest_first else (page[-1].seq, before)
