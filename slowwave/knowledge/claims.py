"""What is believed, computed from immutable claims. warehouse/sql/beliefs.sql states the same rules in SQL."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from slowwave.knowledge.authority import is_extracted
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim, Extracted
from slowwave.model.times import parse_time
from slowwave.text.cues import cues
from slowwave.text.names import name_key

FOREVER = datetime.max.replace(tzinfo=UTC)

# What became of a claim that holds at the time asked about.
State = Literal["accepted", "contested", "uncertain", "outranked", "overruled"]
Order = tuple[datetime, int, int, str, int, str]


def claim_text(body: dict[str, Any]) -> str:
    """The claim as a sentence, which ends with its value."""
    claim = Claim.over(body)
    words = claim.predicate.replace("_", " ")
    affirmed, denied = cues("claims").get(claim.predicate, (f" {words}", f" {words}: not"))
    return f"{claim.subject}{denied if claim.stance == 'reject' else affirmed} {claim.value}"


def said_order(item: Item) -> Order:
    """Which of two statements came later, whichever arrived first."""
    said_in = item.needs_all[0] if is_extracted(item) else item.id
    line = 0 if item.time_exact else item.position or 0  # with a guessed time, the place in the file tells
    return item.occurred_at, line, len(said_in), said_in, Extracted.of(item).offset, item.id


@dataclass(slots=True, eq=False)
class Period:
    """The time `[start, end)` for which one claim speaks."""

    claim: Item
    actor: str
    value: str
    supports: bool
    context: frozenset[str]
    start: datetime
    end: datetime
    sound: bool  # false when its support is invalid, or its date too vague to tell
    ended_by: Item | None = None

    @property
    def order(self) -> tuple[datetime, Order]:
        return self.start, said_order(self.claim)


@dataclass(frozen=True)
class Verdict:
    states: dict[Period, State] = field(default_factory=dict)

    def values(self, state: State, supports: bool = True) -> list[str]:
        """Each value once, as it was first spelt."""
        spelt: dict[str, str] = {}
        for period, its_state in self.states.items():
            if its_state == state and period.supports == supports:
                spelt.setdefault(period.value, Claim.of(period.claim).value)
        return list(spelt.values())

    @property
    def accepted(self) -> list[str]:
        return self.values("accepted")

    @property
    def status(self) -> str:
        for state in ("contested", "accepted", "uncertain"):
            if any(its_state == state and period.supports for period, its_state in self.states.items()):
                return state
        if self.values("accepted", supports=False):
            return "rejected"
        return "uncertain" if self.values("uncertain", supports=False) else "insufficient"

    @property
    def claims(self) -> list[Item]:
        return [period.claim for period in self.states]


def periods(
    claims: Iterable[Item], one_value: bool, unsound: Collection[str] = (), entity: Callable[[str], str] = name_key
) -> list[Period]:
    """The periods of one slot's claims, earliest first. An actor's later word ends what it contradicts."""
    found = [period for claim in claims for period in _claimed(claim, claim.id not in unsound, entity)]
    found.sort(key=lambda period: period.order)
    running: defaultdict[tuple[str, frozenset[str]], dict[tuple[str, bool], list[Period]]] = defaultdict(dict)
    for period in found:
        own = running[period.actor, period.context]
        contradicted = [(period.value, not period.supports)]
        if period.supports and (one_value or Claim.of(period.claim).sole):
            contradicted += [(value, True) for value, supports in own if supports and value != period.value]
        for earlier in (each for side in contradicted for each in own.pop(side, ())):
            if period.start < earlier.end:
                earlier.end, earlier.ended_by = period.start, period.claim
        own.setdefault((period.value, period.supports), []).append(period)
    return [period for period in found if period.start < period.end and not Claim.of(period.claim).only_ends]


def _claimed(claim: Item, sound: bool, entity: Callable[[str], str]) -> list[Period]:
    """ "I moved here last year" is perhaps true during that year, true after it, and vouched for again when said."""
    body = Claim.of(claim)
    start = parse_time(body.valid_from) if body.valid_from else claim.occurred_at
    end = parse_time(body.valid_until) if body.valid_until else FOREVER
    spans = [(start, end, sound)]
    if body.ongoing and start < claim.occurred_at < end:
        spans = [(start, claim.occurred_at, sound), (claim.occurred_at, end, sound)]
    if body.perhaps_from:
        spans.append((parse_time(body.perhaps_from), start, False))
    about = (entity(claim.actor or ""), name_key(body.value), body.stance == "support", frozenset(claim.context))
    return [Period(claim, *about, *span) for span in spans if span[0] < span[1]]


def judge(
    slot: Iterable[Period],
    one_value: bool,
    valid_at: datetime,
    context: Collection[str] = (),
    precedence: Sequence[str] = (),
) -> Verdict:
    """Weighs the claims that hold at a time and in a context. `precedence` lists actors, the highest first."""
    request = frozenset(context)
    holding = [period for period in slot if period.start <= valid_at < period.end and period.context <= request]
    states: dict[Period, State] = dict.fromkeys(holding, "accepted")

    def rank(period: Period) -> int:
        return precedence.index(period.actor) if period.actor in precedence else len(precedence)

    def mark(state: State, beats: Callable[[Period, Period], bool]) -> None:
        left = [period for period in holding if states[period] == "accepted"]
        # One rival stands for all who said the same, so that a thousand repetitions are not compared in pairs.
        rivals: defaultdict[str, dict[object, Period]] = defaultdict(dict)
        for period in left:
            rivals["" if one_value else period.value][period.actor, period.value, period.supports, period.context] = (
                period
            )
        for period in left:
            others = rivals["" if one_value else period.value].values()
            if any(_contradict(other, period) and beats(other, period) for other in others):
                states[period] = state

    mark("outranked", _outranks)
    states.update({period: "uncertain" for period in holding if states[period] == "accepted" and not period.sound})
    if precedence:
        mark("overruled", lambda other, period: rank(other) < rank(period))
    mark("contested", lambda other, period: True)
    return Verdict(states)


def _contradict(one: Period, other: Period) -> bool:
    """Two values are only ever compared in a one-value slot."""
    return one.supports != other.supports if one.value == other.value else one.supports and other.supports


def _outranks(other: Period, period: Period) -> bool:
    """The narrower context wins. Between one actor's unrelated contexts, the later word does."""
    if other.context <= period.context:
        return False
    return other.context > period.context or (other.actor == period.actor and other.order > period.order)
