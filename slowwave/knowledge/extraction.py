"""Turns what a message states into claims, constraints and insights, each citing its exact words."""

from collections.abc import Iterable, Sequence

from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.statements import Statement, statements_of_each
from slowwave.knowledge.statements.positions import positions
from slowwave.knowledge.supersession import meaning
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.knowledge import Claim, Constraint, Extracted, RuleReading
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.policy import Policy
from slowwave.text.names import name_key

# What one uses or decides belongs to a project; where one lives does not.
_SCOPED = ("uses", "decided")
_RULE_IN_A_NOTE = 100  # characters
_MOST_STATEMENTS = 200  # more than this in one message is a pasted document


def is_spoken(item: Item) -> bool:
    """Whether it is a named person's words, or those of a principal with maintain."""
    if item.kind not in SPOKEN or not item.actor:
        return False
    return item.origin == "person" or speaks_with_authority(item, ())


def stated_in(evidence: Sequence[Item], policy: Policy) -> list[list[Statement]]:
    """What each piece of evidence states."""
    zone = policy.zone
    found = statements_of_each(
        [each.text for each in evidence], [each.occurred_at.astimezone(zone) for each in evidence]
    )
    return [
        [statement for statement in stated[:_MOST_STATEMENTS] if not _tells_a_story(source, statement)]
        for source, stated in zip(evidence, found, strict=True)
    ]


def _tells_a_story(evidence: Item, statement: Statement) -> bool:
    return evidence.kind == "note" and statement.kind == "constraint" and len(statement.value) > _RULE_IN_A_NOTE


def extracted(events: Iterable[Item], policy: Policy) -> list[Item]:
    """The claims, constraints, insights and nominations in whichever of these events someone spoke."""
    spoken = [event for event in events if is_spoken(event)]
    return [
        item
        for evidence, stated in zip(spoken, stated_in(spoken, policy), strict=True)
        for item in as_items(evidence, stated, policy, evidence.origin)
    ]


def as_items(evidence: Item, stated: Iterable[Statement], policy: Policy, origin: str) -> list[Item]:
    """A rule is only nominated unless the owner said it. A note may be an agent's work, and a teacher may be wrong."""
    items = []
    for statement in stated:
        item = _citing(evidence, statement, origin)
        if statement.kind == "claim":
            _fill_claim(item, statement)
        elif statement.kind == "constraint":
            item.context = [] if statement.everywhere else item.context
            Constraint.of(item).positions = positions(statement.value, changed=statement.correction)
            direct = origin != "teacher" and evidence.kind == "message"
            if not direct or not speaks_with_authority(evidence, policy.beliefs.owners):
                item = nomination(item, evidence)
        items.append(item)
    return items


def _citing(evidence: Item, statement: Statement, origin: str) -> Item:
    body = Extracted(quote=statement.quote, offset=statement.offset, writer=evidence.principal)
    if statement.correction:
        body.correction = True
    return Item(
        id=make_id(statement.kind, evidence.id, statement.identity),
        kind=statement.kind,
        occurred_at=evidence.occurred_at,
        time_exact=evidence.time_exact,
        text=statement.value,
        actor=evidence.actor,
        origin=origin,
        context=evidence.context,
        needs_all=[evidence.id],
        body=body.as_dict(),
        source=evidence.source,
        position=evidence.position,
        trusted=evidence.trusted and origin != "teacher",
    )


def _fill_claim(claim: Item, statement: Statement) -> None:
    subject = statement.subject or claim.actor or ""
    claim.key = name_key(subject)
    claim.context = claim.context if statement.predicate in _SCOPED else []
    body = Claim.of(claim)
    body.subject, body.predicate, body.value = subject, statement.predicate, statement.value
    body.stance = "reject" if statement.denied else "support"
    claim.text = "" if statement.implied else claim_text(claim.body)
    if statement.implied:
        body.only_ends = True
    if statement.sole:
        body.sole = True
    if statement.until:
        body.valid_until = statement.until.isoformat()
    if since := statement.since:
        body.when = since.words
        if since.earliest and since.latest:
            body.valid_from, body.ongoing = since.latest.isoformat(), True
            if since.earliest < since.latest:
                body.perhaps_from = since.earliest.isoformat()


def nomination(rule: Item, evidence: Item) -> Item:
    """A task for a person. A rule is nominated once, however often and by whomever it is asked for."""
    gist = meaning(Constraint.of(rule).positions or {}) or name_key(rule.text)
    return Item(
        id=make_id("task", "review_constraint", gist, sorted(rule.context)),
        kind="task",
        occurred_at=evidence.occurred_at,
        text=f"{evidence.actor or evidence.principal} asks for a standing rule: {rule.text}",
        context=rule.context,
        target=evidence.id,
        needs_all=[evidence.id],
        body=TaskBody(
            action="review_constraint", priority=0 if evidence.kind == "constraint" else -1, rule=rule.text
        ).as_dict(),
    )


def read_constraint(rule: Item) -> list[Item]:
    """A declared rule is read for what it is about, so that later ones can replace it."""
    if not rule.trusted:
        return [nomination(rule, rule)]
    if Constraint.of(rule).positions is not None:
        return []
    reading = Item(
        id=make_id("rule_reading", rule.id),
        kind="rule_reading",
        occurred_at=rule.occurred_at,
        context=rule.context,
        target=rule.id,
        body=RuleReading(positions=positions(rule.text)).as_dict(),
        trusted=True,
    )
    return [reading]
