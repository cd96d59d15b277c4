"""How the beliefs about one subject changed."""

from collections.abc import Iterator
from datetime import datetime

from slowwave.knowledge.beliefs import slot_statuses
from slowwave.knowledge.claims import FOREVER, Period
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.facts.profile import facts_of
from slowwave.knowledge.facts.standing import standings
from slowwave.knowledge.slots import Slot, weigh_slots
from slowwave.model.item import Item
from slowwave.model.kinds.facts import Fact
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.report import Record
from slowwave.model.times import parse_time
from slowwave.warehouse.snapshot import Snapshot


class Spell(Record):
    """A stretch of time through which one actor held one thing."""

    predicate: str
    value: str
    stance: str
    actor: str | None
    context: list[str]
    since: datetime
    until: datetime | None = None
    when: str | None = None  # the speaker's own words for a beginning that has no exact date
    status: str  # at the clock
    claims: list[str]


def spells(snapshot: Snapshot, entities: Entities, subject: str, predicate: str | None) -> list[Spell]:
    """By predicate, then by time. Withdrawn claims are listed too."""
    slots: dict[tuple[str, str], list[Item]] = {}
    for claim in snapshot.find(kind="claim", key=entities.keys(subject)):
        if predicate in (None, Claim.of(claim).predicate):
            slots.setdefault((entities(subject), Claim.of(claim).predicate), []).append(claim)
    found = [
        spell for slot in weigh_slots(snapshot, entities, slots).values() for spell in slot_spells(slot, snapshot.clock)
    ]
    if predicate in (None, "fact"):
        found += fact_spells(snapshot, subject)
    return sorted(found, key=lambda spell: (spell.predicate, spell.since, spell.value))


def fact_spells(snapshot: Snapshot, subject: str) -> Iterator[Spell]:
    """The facts that no longer simply hold. Those with a typed claim are told by that claim."""
    for fact, status, by in standings(snapshot, facts_of(snapshot, subject)[::-1]).values():
        if status != "current" and not Fact.of(fact).claims:
            yield Spell(
                predicate="fact",
                value=fact.text.removeprefix(f"{fact.actor}: "),
                stance="support",
                actor=fact.actor,
                context=fact.context,
                since=fact.occurred_at,
                until=by[-1].occurred_at if by and status == "outdated" else None,
                status=status,
                claims=[fact.id],
            )


def slot_spells(slot: Slot, clock: datetime) -> Iterator[Spell]:
    statuses = {context: slot_statuses(slot, clock, context) for context in {frozenset(c.context) for c in slot.claims}}
    runs: dict[object, list[list[Period]]] = {}
    reach: dict[object, datetime] = {}
    for period in slot.periods:
        said = period.actor, period.value, period.supports, period.context
        if said not in runs or reach[said] < period.start:
            runs.setdefault(said, []).append([])
        runs[said][-1].append(period)
        reach[said] = max(reach.get(said, period.end), period.end)
    for run in (run for same in runs.values() for run in same):
        end = max(period.end for period in run)
        now = {statuses[run[0].context].get(p.claim.id) for p in run if p.end > clock}
        status = next((s for s in ("contested", "accepted", "uncertain", "rejected") if s in now), "superseded")
        ids = list(dict.fromkeys(period.claim.id for period in run))
        yield _spell(run[0].claim, run[0].start, None if end == FOREVER else end, status, ids)
    spoken = {period.claim.id for period in slot.periods}
    for claim in (claim for claim in slot.claims if claim.text and claim.id not in spoken):
        start = parse_time(Claim.of(claim).valid_from or claim.occurred_at)
        yield _spell(claim, start, start, statuses[frozenset(claim.context)].get(claim.id, "superseded"), [claim.id])


def _spell(claim: Item, since: datetime, until: datetime | None, status: str, claims: list[str]) -> Spell:
    body = Claim.of(claim)
    return Spell(
        predicate=body.predicate,
        value=body.value,
        stance=body.stance,
        actor=claim.actor,
        context=claim.context,
        since=since,
        until=until,
        when=body.when if body.perhaps_from or not body.valid_from else None,
        status=status,
        claims=claims,
    )
