"""What follows from a note that has passed its checks."""

from collections.abc import Iterator
from dataclasses import replace

from slowwave.distill.judgements import judged_lessons
from slowwave.distill.sightings import Sighting
from slowwave.knowledge.claims import said_order
from slowwave.knowledge.extraction import as_items
from slowwave.knowledge.facts.links import link
from slowwave.knowledge.nominations import nomination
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
from slowwave.study.known import Known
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
            made = list(_fact(snapshot, proposal))
        case "claim":
            made = _claim(snapshot, proposal)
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


def _fact(snapshot: Snapshot, proposal: Proposal) -> Iterator[Item]:
    text = proposal.text.removeprefix(f"{proposal.evidence.actor}: ")
    fact = _stated(
        proposal, Statement(kind="fact", quote=proposal.quote, offset=_offset(proposal), value=text), snapshot
    )
    body, target = Fact.of(fact), proposal.target
    fact.id, body.personal = make_id("fact", "taught", fact.id), True
    if body.subject.lower() in text.lower():
        fact.text = text
    yield fact
    if target is None or target.kind != "fact":
        return
    earlier, later = sorted((target, fact), key=said_order)
    if proposal.op == "confirm":
        body.gist = Fact.of(target).gist
    elif proposal.op == "reword":
        body.claims, fact.context = Fact.of(target).claims, target.context
        yield from _inherited_links(snapshot, target, fact)
    elif proposal.op == "contest" or (proposal.op != "add" and target.key != fact.key):
        # Nobody's word outdates another person's.
        yield from (link(earlier, "contested", later), link(later, "contested", earlier))
    elif proposal.op == "replace" or (proposal.op == "end" and later is fact):
        yield link(earlier, "outdated", later)
        yield from _ended_claims(snapshot, earlier, later)


def _inherited_links(snapshot: Snapshot, old: Item, new: Item) -> Iterator[Item]:
    for item in snapshot.dependents([old.id]):
        if item.kind == "fact_link":
            fact, by = (new if id == old.id else snapshot.get(id) for id in (item.target or "", FactLink.of(item).by))
            yield link(fact, FactLink.of(item).status, by)


def _ended_claims(snapshot: Snapshot, earlier: Item, later: Item) -> Iterator[Item]:
    told = Fact.of(later)
    for claim in (item for item in snapshot.dependents(earlier.needs_all) if item.kind == "claim" and item.text):
        old = Claim.of(claim)
        if old.stance == "support" and name_key(old.value) in name_key(earlier.text):
            cited = Extracted(quote=told.quote, offset=told.offset, writer=told.writer).as_dict()
            ending = Claim(
                subject=old.subject, predicate=old.predicate, value=old.value, stance="reject", only_ends=True
            )
            ended = replace(later, kind="claim", text="", context=claim.context, body=cited | ending.as_dict())
            yield replace(ended, id=make_id("claim", "ends", claim.id, later.id), needs_any=[claim.id])


def _claim(snapshot: Snapshot, proposal: Proposal) -> list[Item]:
    """Where the cues have read the same value, their reading stands."""
    value = name_key(proposal.value)
    for item in snapshot.dependents([proposal.evidence.id]):
        if item.kind == "claim" and ((own := name_key(Claim.of(item).value)) in value or value in own):
            return []
    statement = Statement(
        kind="claim", quote=proposal.quote, offset=_offset(proposal), predicate=proposal.predicate, value=proposal.value
    )
    return [_stated(proposal, statement, snapshot)]


def _rule(snapshot: Snapshot, proposal: Proposal, known: Known) -> list[Item]:
    evidence, target = proposal.evidence, proposal.target
    body = Constraint(quote=proposal.quote, offset=_offset(proposal), writer=evidence.principal, supported=True)
    body.positions = positions(proposal.text)
    rule = _worded(proposal, "constraint", proposal.text, body)
    rule.needs_all, rule.needs_any, rule.trusted = rule.needs_all[:1], rule.needs_all[1:], True
    if not has_authority(snapshot, proposal):
        return [nomination(rule, evidence)]
    same_turn = [item for item in known.items.values() if item.sources[0] == evidence.id and item.origin != "teacher"]
    nominated = [item for item in same_turn if item.kind == "task"]
    if snapshot.targeting([item.id for item in nominated], "review", any_time=True):
        return []
    made = [rule, *map(_retirement, nominated)] if len(nominated) == 1 else [rule]
    if target and target.kind == "constraint":
        if proposal.op == "reword":
            rule.context = target.context
        elif proposal.op == "confirm":
            if target in same_turn:
                return []
            rule.text, body.positions = target.text, Constraint.of(target).positions
        elif proposal.op in ("replace", "end"):
            if said_order(target) > said_order(rule):
                return []
            if set(target.context) == set(rule.context):
                rule.replaces = target.id
    return made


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
    if proposal.op == "confirm" or not (errors := proposal.turn.errors):
        return []
    body = Remedy(error=proposal.quote, remedy=proposal.text, way="explanation", sessions=1, worked=1)
    body.signatures = [signature for signature, _ in errors]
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
