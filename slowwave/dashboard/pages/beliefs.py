"""Each subject's beliefs on a timeline, with the words that they rest on."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from slowwave.dashboard.grounds import Grounds, grounds_of
from slowwave.dashboard.visit import Context, Paged, Visit, latest_first
from slowwave.knowledge.archive import tombstoned
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.slots import load_slots, slot_name
from slowwave.knowledge.timeline import Spell, slot_spells
from slowwave.model.errors import NotFoundError
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.times import to_micros
from slowwave.text.names import name_key
from slowwave.warehouse.listings import last_of_each_key
from slowwave.warehouse.snapshot import Snapshot

_SUBJECTS, _CLAIMS_EACH, _CLAIMS_ALONE = 8, 12, 60


@dataclass(frozen=True)
class Timeline:
    subject: str
    claims: Paged[Item]
    rows: list[tuple[Spell, Grounds]]
    start: datetime
    end: datetime

    def place(self, time: datetime | None) -> float:
        return ((time or self.end) - self.start) / (self.end - self.start)


def read(visit: Visit) -> Context:
    entities = Entities(visit.snapshot)
    if subject := visit.asked.get("subject"):
        timeline = _timeline(visit, entities, subject, _CLAIMS_ALONE)
        if not timeline.claims and timeline.claims.number == 1:
            raise NotFoundError(f'Nothing is claimed about "{subject}".')
        return {"subjects": None, "timelines": [timeline]}
    subjects = visit.paged("subjects", _SUBJECTS, lambda count: _subjects(visit.snapshot, entities, count))
    return {"subjects": subjects, "timelines": [_timeline(visit, entities, key, _CLAIMS_EACH) for key in subjects]}


def _subjects(snapshot: Snapshot, entities: Entities, count: int) -> list[str]:
    """The one with the latest news first."""
    limit = count + len(snapshot.of_kind("merge"))  # merged names are listed once
    latest = last_of_each_key(snapshot, "claim", limit)
    latest.sort(key=lambda claim: (-to_micros(claim.occurred_at), claim.key))
    entities.load(claim.key or "" for claim in latest)
    return list(dict.fromkeys(entities(claim.key or "") for claim in latest))


def _timeline(visit: Visit, entities: Entities, subject: str, size: int) -> Timeline:
    """The spells of one page of the subject's claims. A subject may have thousands, so the rest are not weighed."""
    snapshot, keys = visit.snapshot, entities.keys(subject)
    about = partial(snapshot.find, kind="claim", key=keys)
    claims = visit.paged("claims about a subject", size, lambda count: latest_first(about, count))
    ids = {claim.id for claim in claims}
    ids -= tombstoned(snapshot, ids)
    values = {name_key(Claim.of(claim).value) for claim in claims}
    slots = load_slots(snapshot, entities, {slot_name(entities, claim) for claim in claims}, values)
    spells = [s for slot in slots.values() for s in slot_spells(slot, snapshot.clock) if not ids.isdisjoint(s.claims)]
    spells.sort(key=lambda spell: (spell.predicate, spell.since, spell.value))
    end = max([snapshot.clock, *(spell.since for spell in spells)])
    return Timeline(
        subject=next((Claim.of(claim).subject for claim in claims if claim.key == keys[0]), subject),
        claims=claims,
        rows=list(zip(spells, grounds_of(snapshot, [spell.claims for spell in spells]), strict=True)),
        start=min([end - timedelta(days=2), *(spell.since for spell in spells)]),
        end=end,
    )
