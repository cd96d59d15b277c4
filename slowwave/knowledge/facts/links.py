"""Compares new facts with those already known, and records what outdates or contests what."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

from slowwave.knowledge.claims import said_order
from slowwave.knowledge.facts.comparison import Telling, bearing
from slowwave.model.item import Item, is_unnamed, make_id
from slowwave.model.kinds.facts import Fact, FactLink
from slowwave.model.kinds.knowledge import Claim, Extracted
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import one_line
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

# Bounds that keep a cycle's work in proportion to what is new.
_MOST_KNOWN = 3000  # of each subject, the latest
_MOST_OF_ALL = 12_000  # shared among the subjects of one batch
_MOST_WITH_A_WORD = 40
_MOST_COMPARED = 16
_MOST_QUESTIONS = 100  # the latest of a batch; nobody reviews thousands


def links(snapshot: Snapshot, found: Sequence[Item]) -> list[Item]:
    """`found` is what was just extracted. Which of two facts arrived first makes no difference."""
    new = [item for item in found if item.kind == "fact"]
    if not new:
        return []
    known = {fact.id: fact for fact in snapshot.find(kind="fact", order="-seq", limit=_MOST_KNOWN)}
    if len(known) >= _MOST_KNOWN:
        subjects = {fact.key for fact in new}
        most = min(_MOST_KNOWN, _MOST_OF_ALL // len(subjects) + 1)
        for key in subjects:
            known |= {fact.id: fact for fact in snapshot.find(kind="fact", key=key, order="-seq", limit=most)}
    fresh = {fact.id: fact for fact in new if fact.id not in known}
    claims = defaultdict(list)
    for claim in (item for item in found if item.kind == "claim"):
        claims[claim.needs_all[0]].append(claim)
    records, questions = [], dict[str, Item]()
    for earlier, later in _pairs(sorted(known.values(), key=said_order), sorted(fresh.values(), key=said_order)):
        match bearing(earlier, later, snapshot.policy.beliefs.one_value):
            case "outdated":
                records.append(link(earlier.item, "outdated", later.item))
                if len(earlier.body.claims) == 1:
                    source = earlier.item.sources[0]
                    records += _endings([*claims[source], *snapshot.dependents([source])], earlier.item, later.item)
            case "contested":
                records += [link(earlier.item, "contested", later.item), link(later.item, "contested", earlier.item)]
            case "unsure" if later.item.id not in questions:  # the closest only, to spare the owner
                questions[later.item.id] = _question(earlier.item, later.item)
    return [*records, *list(questions.values())[-_MOST_QUESTIONS:]]


def _pairs(known: list[Item], new: list[Item]) -> Iterator[tuple[Telling, Telling]]:
    """Each new fact with those that share most words with it, the earlier first."""
    tellings = [Telling(fact) for fact in (*known, *new)]
    having: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for place, telling in enumerate(tellings):
        fact = telling.item
        words = sorted(telling.topic | telling.predicates)
        # Anyone may dispute what is said of the world, but only the speaker what they say of themselves.
        # And "the order number is 12" is each customer's own.
        circles = [fact.key] if telling.body.personal or is_unnamed(fact.actor) else [fact.key, None]
        context = tuple(sorted(fact.context))
        lists = [having[circle, word, context] for circle in circles for word in words]
        if place >= len(known):
            shared = Counter(chain.from_iterable(places[: -_MOST_WITH_A_WORD - 1 : -1] for places in lists))
            for other in (tellings[other] for other, _ in shared.most_common(_MOST_COMPARED)):
                if other.item.needs_all != fact.needs_all and other.body.gist != telling.body.gist:
                    yield (other, telling) if other.order < telling.order else (telling, other)
        for places in lists:
            places.append(place)


def link(fact: Item, status: Literal["outdated", "contested"], by: Item) -> Item:
    return Item(
        id=make_id("fact_link", fact.id, status, by.id),
        kind="fact_link",
        occurred_at=max(fact.occurred_at, by.occurred_at),
        target=fact.id,
        needs_all=[fact.id, by.id],
        body=FactLink(status=status, by=by.id).as_dict(),
    )


def _endings(from_source: list[Item], earlier: Item, later: Item) -> Iterator[Item]:
    """The typed claim of an outdated fact ends with it, if the later one puts another value in its place."""
    stated, told = Fact.of(earlier).claims, Fact.of(later)
    for claim in (item for item in from_source if item.kind == "claim"):
        old = Claim.of(claim)
        its_own = [old.predicate, name_key(old.value), "support"] in stated
        if (
            its_own
            and old.predicate in ("uses", "prefers", "likes")
            and name_key(old.value) not in name_key(later.text)
        ):
            cited = Extracted(quote=told.quote, offset=told.offset, writer=told.writer).as_dict()
            ending = Claim(
                subject=old.subject, predicate=old.predicate, value=old.value, stance="reject", only_ends=True
            )
            id = make_id("claim", "ends", claim.id, later.id)
            body = cited | ending.as_dict()
            yield replace(later, id=id, kind="claim", text="", context=claim.context, needs_any=[claim.id], body=body)


def _question(earlier: Item, later: Item) -> Item:
    return Item(
        id=make_id("task", "review_change", earlier.id, later.id),
        kind="task",
        occurred_at=later.occurred_at,
        text=f"Does “{one_line(later.text, 200)}” replace “{one_line(earlier.text, 200)}”?",
        context=earlier.context,
        target=earlier.id,
        needs_all=[earlier.id, later.id],
        body=TaskBody(action="review_change", priority=-1).as_dict(),
    )
