"""Turns what a message states into claims, facts, constraints and insights, each citing its exact words."""

import re
from collections.abc import Collection, Iterable, Sequence

from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.facts.selection import Earlier, selected
from slowwave.knowledge.nominations import nomination, request
from slowwave.knowledge.statements import Setting, Statement, statements
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.positions import positions
from slowwave.knowledge.statements.prose import fold
from slowwave.knowledge.statements.topics import topic
from slowwave.model.item import Item, fingerprint, make_id
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.facts import Fact
from slowwave.model.kinds.knowledge import Claim, Constraint, Extracted, RuleReading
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


def stated_in(evidence: Sequence[Item], policy: Policy, refusals: Collection[str] = ()) -> list[list[Statement]]:
    """What each piece of evidence states. `refusals` are the ids of reasons given for refusing a tool call."""
    zone = policy.zone
    return [
        statements(each.text, each.occurred_at.astimezone(zone), _setting(each, refusals))[:_MOST_STATEMENTS]
        for each in evidence
    ]


def _setting(evidence: Item, refusals: Collection[str]) -> Setting:
    if evidence.kind == "note":
        return "note"
    return "refusal" if evidence.id in refusals else "work" if evidence.context else "chat"


def extracted(
    events: Iterable[Item], policy: Policy, refusals: Collection[str] = (), earlier: Earlier = lambda message: ()
) -> list[Item]:
    """The claims, facts, constraints, insights and nominations in whichever of these events someone spoke."""
    spoken = [event for event in events if is_spoken(event)]
    found = []
    for evidence, stated in zip(spoken, stated_in(spoken, policy, refusals), strict=True):
        kept = (selected(each, evidence, earlier) if each.kind == "fact" else each for each in stated)
        found += as_items(evidence, list(filter(None, kept)), policy, evidence.origin)
    return found


def as_items(evidence: Item, stated: Sequence[Statement], policy: Policy, origin: str) -> list[Item]:
    items = []
    for statement in stated:
        item = _citing(evidence, statement, origin)
        if statement.kind == "constraint":
            items += _as_rule(item, statement, evidence, policy)
            continue
        if statement.kind == "claim":
            _fill_claim(item, statement)
        elif statement.kind == "fact":
            _fill_fact(item, statement, stated)
        if statement.kind != "fact" or evidence.kind != "note" or Fact.of(item).personal:
            items.append(item)  # the rest of a note already stands alone, as the note
    return items


def _as_rule(rule: Item, statement: Statement, evidence: Item, policy: Policy) -> list[Item]:
    """A rule is only nominated unless the owner said it. A note may be an agent's work, and a teacher may be wrong."""
    grounds = statement.grounds
    direct = rule.origin != "teacher" and evidence.kind == "message"
    owners = direct and speaks_with_authority(evidence, policy.beliefs.owners)
    if evidence.kind == "note":
        if grounds not in ("", "pasted") or len(rule.text) > _RULE_IN_A_NOTE or _only_narrates(rule.text):
            return []
    elif grounds and not owners:
        return []
    rule.context = [] if statement.everywhere else rule.context
    if grounds == "request":
        return [request(rule, evidence)]
    Constraint.of(rule).positions = positions(statement.value, changed=statement.correction)
    if owners and not grounds:
        return [rule]
    task = nomination(rule, evidence, grounds if direct else "")
    return [task, request(rule, evidence, task)]


def _only_narrates(wording: str) -> bool:
    """In Chinese, a journal uses "next time" and "every time" mostly to tell what happened or what was put off."""
    plain = fold(wording)
    return bool(re.search("[\u3400-\u9fff]", plain)) and not pattern("instructions", "chinese_rule").match(plain)


def _fill_fact(fact: Item, statement: Statement, stated: Sequence[Statement]) -> None:
    body, plain = Fact.of(fact), fold(statement.quote)
    body.subject, body.words = fact.actor or "", " ".join(sorted(topic(statement.quote) & topic(statement.value)))
    body.personal = bool(pattern("tellings", "personal").search(plain))
    body.vague = statement.vague
    if statement.lead:  # it quotes that message too, so it is retracted and forgotten with it
        fact.needs_any = [statement.lead]
    body.claims = [
        [claim.predicate, name_key(claim.value), "reject" if claim.denied else "sole" if claim.sole else "support"]
        for claim in stated
        if claim.kind == "claim" and 0 <= claim.offset - statement.offset < len(statement.quote)
    ]
    body.gist = fingerprint(re.findall(r"\w+", pattern("changes", "retelling").sub("", fold(statement.value))))[:14]
    fact.key, fact.text = name_key(body.subject), f"{body.subject}: {statement.value}"
    if any(predicate not in _SCOPED for predicate, _, _ in body.claims):
        fact.context = []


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
