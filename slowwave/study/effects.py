"""What follows from a note that has passed its checks."""

from collections.abc import Iterator
from dataclasses import replace

from slowwave.distill.judgements import judged_lessons
from slowwave.distill.sightings import Sighting
from slowwave.knowledge.claims import said_order
from slowwave.knowledge.extraction import as_items
from slowwave.knowledge.facts.links import link
from slowwave.knowledge.nominations import nomination, request
from slowwave.knowledge.projects import canonical
from slowwave.knowledge.statements import Statement
from slowwave.knowledge.statements.positions import positions
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import Placed
from slowwave.model.kinds.facts import Fact, FactLink
from slowwave.model.kinds.kind import Body
from slowwave.model.kinds.knowledge import Claim, Constraint, Extracted
from slowwave.model.kinds.playbook import Finding, Handoff, Remedy
from slowwave.model.report import one_line
from slowwave.playbook.entries import key_in, latest
from slowwave.study.known import Known, wording
from slowwave.study.proposals import Proposal, has_authority
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


def effects(snapshot: Snapshot, proposal: Proposal, known: Known) -> list[Item]:
    target = proposal.target
    corrected = [_retirement(target)] if target and proposal.op in ("reject", "reword") else []
    if proposal.op == "reject":
        return corrected
    match proposal.sort:
        case "fact":
            made = list(_fact(snapshot, proposal, known))
        case "claim":
            made = _claim(snapshot, proposal, known)
        case "rule":
            made = _rule(snapshot, proposal, known)
        case "fix":
            made = _fix(snapshot, proposal)
        case "handoff":
            made = _handoff(snapshot, proposal)
        case "lesson":
            made = judged_lessons(snapshot, [Sighting(proposal.evidence, proposal.text, "judged")])
        case _:
            made = _finding(snapshot, proposal)
    if not made or (target and target.id in {item.id for item in made}):  # a nomination keeps its id in any words
        return []
    return [*corrected, *made]


def _stated(proposal: Proposal, statement: Statement, snapshot: Snapshot) -> Item:
    [item] = as_items(replace(proposal.evidence, kind="message"), [statement], snapshot.policy, "teacher")
    item.needs_any = [other.id for other in proposal.sources[1:]]
    return item


def _offset(proposal: Proposal) -> int:
    return proposal.evidence.text.find(proposal.quote)


def _fact(snapshot: Snapshot, proposal: Proposal, known: Known) -> Iterator[Item]:
    text = proposal.text.removeprefix(f"{proposal.evidence.actor}: ")
    fact = _stated(
        proposal, Statement(kind="fact", quote=proposal.quote, offset=_offset(proposal), value=text), snapshot
    )
    body, target = Fact.of(fact), proposal.target
    fact.id, body.personal = make_id("fact", "taught", fact.id, text), True
    if body.subject.lower() in text.lower():
        fact.text = text
    yield fact
    if target is None or target.kind != "fact" or target.id == fact.id:
        return
    earlier, later = sorted((target, fact), key=said_order)
    if proposal.op == "confirm":
        body.gist = Fact.of(target).gist
    elif proposal.op == "reword":
        body.claims, fact.context = Fact.of(target).claims, target.context
        yield from _inherited_links(known, target, fact)
    elif proposal.op == "contest" or (proposal.op != "add" and target.key != fact.key):
        # Nobody's word outdates another person's.
        yield from (link(earlier, "contested", later), link(later, "contested", earlier))
    elif proposal.op == "replace" or (proposal.op == "end" and later is fact):
        yield link(earlier, "outdated", later)
        yield from _endings(known.resting_on(earlier.needs_all, "claim"), earlier, later)


def _inherited_links(known: Known, old: Item, new: Item) -> Iterator[Item]:
    for item in known.resting_on([old.id], "fact_link"):
        fact, by = (new if id == old.id else known.get(id) for id in (item.target or "", FactLink.of(item).by))
        yield link(fact, FactLink.of(item).status, by)


def _endings(claims: list[Item], earlier: Item, later: Item) -> Iterator[Item]:
    """The typed claims of an outdated fact end with it."""
    told = Fact.of(later)
    for claim in (claim for claim in claims if claim.text):
        old = Claim.of(claim)
        if old.stance == "support" and name_key(old.value) in name_key(earlier.text):
            cited = Extracted(quote=told.quote, offset=told.offset, writer=told.writer).as_dict()
            ending = Claim(
                subject=old.subject, predicate=old.predicate, value=old.value, stance="reject", only_ends=True
            )
            ended = replace(later, kind="claim", text="", context=claim.context, body=cited | ending.as_dict())
            yield replace(ended, id=make_id("claim", "ends", claim.id, later.id), needs_any=[claim.id])


def _claim(snapshot: Snapshot, proposal: Proposal, known: Known) -> list[Item]:
    """Where the cues have read the same value, their reading stands."""
    value, evidence = name_key(proposal.value), [proposal.evidence.id]
    for item in known.resting_on(evidence, "claim"):
        if (own := name_key(Claim.of(item).value)) in value or value in own:
            return []
    statement = Statement(
        kind="claim", quote=proposal.quote, offset=_offset(proposal), predicate=proposal.predicate, value=proposal.value
    )
    made = [claim := _stated(proposal, statement, snapshot)]
    # The newest conversations are read first, so its fact may be outdated already.
    facts = {fact.id: fact for fact in known.resting_on(evidence, "fact")}
    for item in known.resting_on(facts, "fact_link"):
        if item.target in facts and FactLink.of(item).status == "outdated":
            made += _endings([claim], facts[item.target], known.get(FactLink.of(item).by))
    return made


def _rule(snapshot: Snapshot, proposal: Proposal, known: Known) -> list[Item]:
    evidence, target = proposal.evidence, proposal.target
    body = Constraint(quote=proposal.quote, offset=_offset(proposal), writer=evidence.principal, supported=True)
    body.positions = positions(proposal.text)
    rule = _worded(proposal, "constraint", proposal.text, body)
    rule.needs_all, rule.needs_any, rule.trusted = rule.needs_all[:1], rule.needs_all[1:], True
    if not (proposal.may_rule and has_authority(snapshot, proposal)):
        return [task := nomination(rule, evidence), request(rule, evidence, task)]
    earlier = [item for item in known.items.values() if _reads_the_same_words(item, proposal)]
    if snapshot.targeting([item.id for item in earlier], "review", any_time=True):
        return []
    if target and proposal.op in ("confirm", "reword"):
        rule.context = target.context if proposal.op == "reword" and target.kind == "constraint" else rule.context
        same = target if proposal.op == "confirm" and target.kind == "constraint" else known.rewording(target)
        if same and same.kind == "constraint":  # one rule, said twice
            rule.text, body.positions = same.text, Constraint.of(same).positions
        if same in earlier or (proposal.op == "confirm" and not same and any(i.kind == "constraint" for i in earlier)):
            return []
    elif target and target.kind == "constraint" and proposal.op in ("replace", "end"):
        if said_order(target) > said_order(rule):
            return []
        if set(target.context) == set(rule.context):
            rule.replaces = target.id
    return [rule, *(_retirement(item) for item in earlier if item.id != rule.id)]


def _reads_the_same_words(item: Item, proposal: Proposal) -> bool:
    """Whether it is an earlier reading of this rule, and not another rule of the same turn."""
    if item.kind not in ("task", "constraint") or item.sources[0] != proposal.evidence.id or not item.derived:
        return False
    words = name_key(wording(item) if item.kind == "task" else Constraint.of(item).quote or "")
    return bool(words) and (words in name_key(proposal.quote) or name_key(proposal.quote) in words)


def _finding(snapshot: Snapshot, proposal: Proposal) -> list[Item]:
    body = Finding(sort="decision" if proposal.sort == "decision" else "cause", words=proposal.quote)
    finding = _worded(proposal, "finding", f"{proposal.sort.capitalize()}: {proposal.text}", body)
    finding.key = key_in(_project(snapshot, proposal), proposal.sort)
    if proposal.op == "confirm" and proposal.target:
        return []
    if (target := proposal.target) and proposal.op in ("replace", "end"):
        if target.occurred_at > finding.occurred_at:
            return []
        finding.replaces = target.id
    return [finding]


def _fix(snapshot: Snapshot, proposal: Proposal) -> list[Item]:
    """It is offered when the same error comes back."""
    if proposal.op == "confirm":
        return []
    body = Remedy(error=proposal.quote, remedy=proposal.text, way="explanation", sessions=1, worked=1)
    body.signatures = [signature for signature, _ in proposal.turn.errors]
    remedy = _worded(proposal, "remedy", f'After "{one_line(proposal.quote, 160)}": {proposal.text}', body)
    remedy.key = key_in(_project(snapshot, proposal), remedy.id)
    return [remedy]


def _handoff(snapshot: Snapshot, proposal: Proposal) -> list[Item]:
    """It takes the place of its conversation's own handoff, and never that of a later one."""
    project, conversation = _project(snapshot, proposal), proposal.evidence.conversation
    stored = [item for item in latest(snapshot, "handoff", [project]) if item.text]
    cited = snapshot.fetch(item.sources[0] for item in stored)
    own = [item for item in stored if (first := cited.get(item.sources[0])) and first.conversation == conversation]
    branch = Handoff.of(own[0]).branch if own else Placed.of(proposal.evidence).branch
    day = f"{proposal.evidence.occurred_at.astimezone(snapshot.policy.zone):%Y-%m-%d}"
    head = f"Left off on `{branch}`, {day}." if branch else f"Left off on {day}."
    handoff = _worded(proposal, "handoff", f"{head} {proposal.text}", Handoff(branch=branch, ended=proposal.quote))
    handoff.key = key_in(project, branch or "")
    for old in (item for item in stored if item.key == handoff.key):
        if old not in own and old.occurred_at > handoff.occurred_at:
            return []
        handoff.replaces, handoff.occurred_at = old.id, max(old.occurred_at, handoff.occurred_at)
    return [handoff] if project else []


def _project(snapshot: Snapshot, proposal: Proposal) -> str:
    return canonical(snapshot, proposal.evidence.context[0]) if proposal.evidence.context else ""


def _worded(proposal: Proposal, kind: str, text: str, body: Body) -> Item:
    evidence = proposal.evidence
    return Item(
        id=make_id(kind, "taught", evidence.id, text),
        kind=kind,
        occurred_at=evidence.occurred_at,
        time_exact=evidence.time_exact,
        position=evidence.position,
        text=text,
        actor=evidence.actor,
        origin="teacher",
        context=evidence.context,
        needs_all=[item.id for item in proposal.sources],
        body=body.as_dict(),
    )


def _retirement(item: Item) -> Item:
    return Item(id=make_id("retirement", item.id), kind="retirement", occurred_at=item.occurred_at, replaces=item.id)
