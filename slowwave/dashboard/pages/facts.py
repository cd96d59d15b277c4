"""What people told, by subject: what holds now, what is contested, and what changed."""

from dataclasses import dataclass

from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Paged, Visit
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.facts.profile import Known, facts_of, profile
from slowwave.model.errors import NotFoundError
from slowwave.model.item import Item
from slowwave.model.kinds.facts import Fact
from slowwave.warehouse.filters import Not

_SUBJECTS, _FACTS_EACH, _FACTS_ALONE = 8, 6, 50
_ORDER = ("contested", "current", "outdated")


@dataclass(frozen=True)
class Subject:
    name: str
    facts: Paged[Known]
    quoted: dict[str, Quote]


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    if name := visit.asked.get("subject"):
        if not (facts := facts_of(snapshot, name)):
            raise NotFoundError(f'No fact is known about "{name}".')
        return {"subjects": None, "shown": [_subject(visit, facts, _FACTS_ALONE)]}
    clear = {"vague": Not(True)}  # a subject with only vague facts would have an empty list
    if visit.asked.get("contains"):
        told = [fact for fact in snapshot.find(kind="fact", body=clear, order="-occurred_at") if visit.wants(fact.text)]
    else:
        told = snapshot.newest("fact", order="-occurred_at", body=clear)
    entities = Entities(snapshot)
    entities.load(fact.key or "" for fact in told)
    subjects = visit.listed("subjects", _SUBJECTS, list(dict.fromkeys(entities(fact.key or "") for fact in told)))
    shown = [_subject(visit, facts, _FACTS_EACH) for key in subjects if (facts := facts_of(snapshot, key))]
    return {"subjects": subjects, "shown": shown}


def _subject(visit: Visit, facts: list[Item], size: int) -> Subject:
    known = profile(visit.snapshot, [fact for fact in facts if visit.wants(fact.text)])
    known.sort(key=lambda each: _ORDER.index(each.standing.status))
    shown = visit.listed("facts about a subject", size, known)
    items = [fact for each in shown for fact in (each.standing.fact, *each.standing.by[:1])]
    return Subject(Fact.of(facts[0]).subject, shown, quotes(visit.snapshot, items))
