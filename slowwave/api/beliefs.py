"""`belief`, `history` and `why`."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import PrivateAttr

from slowwave.knowledge.claims import Period, Verdict
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.explanations import Reason, drawn, explain
from slowwave.knowledge.slots import load_slots
from slowwave.knowledge.timeline import Spell, spells
from slowwave.model.errors import BadInputError
from slowwave.model.kinds.knowledge import Claim, Merge
from slowwave.model.report import Basis, Dated, Record, Report, counted, one_line, table
from slowwave.model.times import When
from slowwave.session import Session


class Side(Dated):
    """One value, as all who hold it or all who deny it see it."""

    value: str
    stance: str
    state: str  # accepted, contested, uncertain, outranked by a narrower context, or overruled by precedence
    actors: list[str]
    context: list[str]
    since: datetime
    roots: int
    claims: list[str]

    def __str__(self) -> str:
        scope = f" in {', '.join(self.context)}" if self.context else ""
        state = "" if self.state == "accepted" else f"{self.state}; "
        roots = counted(self.roots, "root")
        told = f"{state}said by {', '.join(self.actors)}{scope}; since {self.day(self.since)}; {roots}"
        return f"{'not ' if self.stance == 'reject' else ''}{one_line(self.value)} ({told}) [#{self.claims[0]}]"


class Belief(Dated, Report):
    subject: str
    predicate: str
    valid_at: datetime
    status: str
    accepted: list[str]
    contested: list[str]
    uncertain: list[str]
    rejected: list[str]
    sides: list[Side]
    claims: list[str]
    precedence: list[str]  # the policy's order of actors, if it settled this
    other_contexts: list[list[str]]  # in which something else holds
    basis: Basis

    def __str__(self) -> str:
        lines = [f"{self.subject} {self.predicate}: {self.status}", *(f"  {side}" for side in self.sides)]
        if self.precedence:
            lines.append(f"Settled by the policy's precedence: {' > '.join(self.precedence)}")
        if self.other_contexts:
            asks = (" ".join(f"--context {tag}" for tag in context) for context in self.other_contexts)
            lines.append(f"More holds with: {'; '.join(asks)}")
        elif not self.sides:
            lines.append("No claim holds at that time. To see all that is known: slowwave history SUBJECT")
        return "\n".join([*lines, _described(self.basis, self.minute(self.basis.clock))])


class Merged(Record):
    id: str
    source: str
    target: str


class History(Dated, Report):
    subject: str
    spells: list[Spell]
    merges: list[Merged]
    basis: Basis
    _zone: ZoneInfo = PrivateAttr(ZoneInfo("UTC"))

    def __str__(self) -> str:
        def day(time: datetime | None) -> str:
            return f"{time.astimezone(self._zone):%Y-%m-%d}" if time else ""

        rows = (
            [
                spell.predicate,
                ("not " if spell.stance == "reject" else "")
                + one_line(spell.value, 50)
                + "".join(f" [{c}]" for c in spell.context),
                f"“{spell.when}” ({day(spell.since)})" if spell.when else day(spell.since),
                day(spell.until) if spell.until != spell.since else "",
                spell.status,
                spell.actor,
                spell.claims[0] + (f" +{len(spell.claims) - 1}" if len(spell.claims) > 1 else ""),
            ]
            for spell in self.spells
        )
        header = ["predicate", "value", "from", "until", "now", "said by", "claim"]
        body = table(header, rows) if self.spells else f'Nothing is claimed about "{self.subject}".'
        merges = [f'"{merge.source}" is merged into "{merge.target}" [#{merge.id}]' for merge in self.merges]
        return "\n".join([body, *merges, _described(self.basis, self.minute(self.basis.clock))])


class Why(Dated, Report):
    id: str
    validity: str
    tree: list[Reason]
    basis: Basis

    def __str__(self) -> str:
        return "\n".join([*drawn(self.tree), _described(self.basis, self.minute(self.basis.clock))])


def _described(basis: Basis, clock: str) -> str:
    scope = f", context {', '.join(basis.context)}" if basis.context else ""
    return (
        f"Basis: commit {basis.commit}, event {basis.last_event}, clock {clock}, policy {basis.policy_version}{scope}"
    )


def belief(
    session: Session,
    subject: str,
    predicate: str,
    *,
    valid_at: When = None,
    context: Sequence[str] = (),
    at: When = None,
) -> Belief:
    """What is believed about a subject at a time in the world, and on which claims."""
    context = [context] if isinstance(context, str) else context
    with session.read(at) as snapshot:
        entities, time = Entities(snapshot), session.time(valid_at) if valid_at else snapshot.clock
        spellings = [(entities(subject), each) for each in (predicate, _snake_case(predicate))]
        slots = load_slots(snapshot, entities, spellings)
        (_, predicate), slot = next((pair for pair in slots.items() if pair[1].claims), next(iter(slots.items())))
        verdict = slot.judge(time, context)
        elsewhere = {p.context for p in slot.periods if p.start <= time < p.end and not p.context <= set(context)}
        return Belief(
            subject=subject,
            predicate=predicate,
            valid_at=time,
            status=verdict.status,
            accepted=verdict.accepted,
            contested=verdict.values("contested"),
            uncertain=[value for value in verdict.values("uncertain") if value not in verdict.accepted],
            rejected=verdict.values("accepted", supports=False),
            sides=_sides(verdict),
            claims=[claim.id for claim in verdict.claims],
            precedence=slot.precedence if "overruled" in verdict.states.values() else [],
            other_contexts=sorted(map(sorted, elsewhere)),
            basis=snapshot.basis(context),
        )


def _snake_case(predicate: str) -> str:
    return re.sub(r"[\s-]+", "_", predicate.strip().lower())


def _sides(verdict: Verdict) -> list[Side]:
    grouped: dict[tuple[str, object], list[Period]] = {}
    for period, state in verdict.states.items():
        grouped.setdefault((state, (period.value, period.supports, period.context)), []).append(period)
    return [
        Side(
            value=Claim.of(first.claim).value,
            stance=Claim.of(first.claim).stance,
            state=state,
            actors=list(dict.fromkeys(period.claim.actor or "?" for period in same)),
            context=sorted(first.context),
            since=first.start,
            roots=len({source for period in same if period.sound for source in period.claim.sources}),
            claims=[period.claim.id for period in same],
        )
        for (state, _), same in grouped.items()
        for first in same[:1]
    ]


def history(session: Session, subject: str, predicate: str | None = None, *, at: When = None) -> History:
    """Every period of every belief about a subject, with what was withdrawn."""
    with session.read(at) as snapshot:
        entities = Entities(snapshot)
        found = spells(snapshot, entities, subject, predicate)
        if predicate and not found:
            found = spells(snapshot, entities, subject, _snake_case(predicate))
        merges = [
            Merged(id=m.id, source=Merge.of(m).source, target=Merge.of(m).target) for m in entities.merges(subject)
        ]
        report = History(subject=subject, spells=found, merges=merges, basis=snapshot.basis())
        report._zone = snapshot.policy.zone
        return report


def why(session: Session, id: str, *, limit: int = 12, at: When = None) -> Why:
    """The tree from an item down to quoted evidence, with at most `limit` inputs under each item."""
    if limit < 1:
        raise BadInputError("The limit must be at least 1.")
    with session.read(at) as snapshot:
        tree = explain(snapshot, snapshot.get(id), limit)
        return Why(id=id, validity=tree[0].validity, tree=tree, basis=snapshot.basis())
