"""A teacher's notes, tied to the turns that they cite and held to what those turns allow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from slowwave.distill.grounds import unfounded
from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.statements.prose import fold, own_words
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.playbook.turns import Turn
from slowwave.study.known import Known, wording
from slowwave.study.notes import Note
from slowwave.text.shell import script_in
from slowwave.warehouse.snapshot import Snapshot

_PREDICATE = re.compile(r"[a-z][a-z0-9_]{1,40}")
_CODE = re.compile(r"(?<!`)`([^`\n]{1,80})`(?!`)")
_SORTS = {"fact": ("fact",), "rule": ("constraint", "task"), "fix": ("fix",)}
_SORTS |= {"decision": ("finding",), "cause": ("finding",)}
_LONGEST = 1000


@dataclass
class Proposal:
    op: str
    sort: str  # that of a note, or "claim"
    text: str
    quote: str
    turn: Turn
    sources: list[Item]  # the turn's item first
    target: Item | None = None
    label: str = ""  # by which later notes of the same reply know it
    aim: str = ""  # its target's label
    predicate: str = ""
    value: str = ""
    misuse: str | None = None
    objection: str | None = None
    may_rule: bool = True  # false if nobody has checked its meaning

    @property
    def evidence(self) -> Item:
        return self.turn.item

    def as_item(self) -> Item:
        body = TeacherNote(op=self.op, sort=self.sort, words=self.quote, misuse=self.misuse, objection=self.objection)
        return Item(
            id=make_id("teacher_note", self.evidence.id, self.op, self.text, self.aim),
            kind=TeacherNote.KIND.name,
            occurred_at=self.evidence.occurred_at,
            text=self.text,
            origin="teacher",
            context=self.evidence.context,
            needs_all=[item.id for item in self.sources],
            body=body.as_dict(),
        )


def proposals(snapshot: Snapshot, note: Note, turns: Sequence[Turn], known: Known) -> Iterator[Proposal]:
    """One for the note, and one more for the typed claim that a fact makes."""
    target = known.labelled(note.target)
    numbered = dict(enumerate(turns, 1))
    text, sort = " ".join(note.text.split()), note.kind
    if note.op == "reject":
        turn = next((turn for turn in turns if target and turn.item.id == target.sources[0]), None)
        quote = text = ""
    else:
        # Models miscount, so the quotation decides which turn is meant.
        likely = [numbered[number] for number in (note.turn, *note.also) if number in numbered]
        turn = next((each for each in (*likely, *turns) if located(note.quote, each.item)), next(iter(likely), None))
        quote = (turn and located(note.quote, turn.item)) or note.quote
        text = wording(target) if target and note.op == "confirm" and not text else text
    if target and note.op not in ("reword", "reject") and not bears_on(sort, target):
        target = None
    if turn is None:
        lost = "its turn or its target is not in what the teacher was shown"
        yield Proposal(note.op, sort, text, quote, turns[0], [each.item for each in turns], misuse=lost)
        return
    cited = [turn, *(numbered[number] for number in note.also if number in numbered and numbered[number] is not turn)]
    failure = next((each for each in cited if each.errors), None)
    if sort == "fix" and failure and not turn.errors and located(quote, turn.item):
        turn, quote = failure, failure.errors[0][1]  # it quoted the remedy, but a fix is found by its error
    others = [each.item for each in cited if each is not turn]
    sources = _with_what_it_needs(snapshot, text, [turn.item, *others], turns)
    proposal = Proposal(note.op, sort, text, quote, turn, sources, target, note.label, note.target)
    if note.op == "reword" and sort == "fix":
        proposal.op, proposal.target = "add", None  # the known fix keeps its count of outcomes
    elif note.op == "reword" and target and target.sources[0] not in {item.id for item in sources}:
        proposal.op = "confirm"  # other words for another turn's line are a second telling
    proposal.misuse = _misuse(snapshot, proposal)
    yield proposal
    if sort == "fact" and note.op not in ("end", "reject") and _PREDICATE.fullmatch(note.predicate) and note.value:
        value = _found(note.value, quote) or note.value
        claim = {"subject": turn.item.actor, "predicate": note.predicate, "value": value, "stance": "support"}
        misuse = proposal.misuse or (None if value in quote else "its value is not in its quotation")
        typed = replace(proposal, op="add", sort="claim", text=claim_text(claim), target=None, misuse=misuse)
        yield replace(typed, label="", predicate=note.predicate, value=value)


def bears_on(sort: str, target: Item) -> bool:
    return target.kind in _SORTS.get(sort, ())


def located(quote: str, evidence: Item) -> str | None:
    """The evidence's own words for a quotation, whatever became of its case, spacing and punctuation."""
    script = script_in(evidence.key or "", evidence.body["arguments"]) if evidence.kind == "tool_call" else None
    return _found(quote, evidence.text) or _found(quote, script or "")


def _found(quote: str, text: str) -> str | None:
    words = re.findall(r"[A-Za-z0-9]+|[^\W_]", quote[:_LONGEST])
    found = re.search(r"[\W_]*".join(words), text, re.IGNORECASE) if words else None
    return found[0] if found else None


def _with_what_it_needs(snapshot: Snapshot, text: str, sources: list[Item], turns: Sequence[Turn]) -> list[Item]:
    """Adds the nearest turns that hold a name or a number which the text has and its cited turns lack."""
    zone, items = snapshot.policy.zone, [turn.item for turn in turns]
    fault = unfounded(text, sources, zone)
    if not fault or unfounded(text, items, zone):
        return sources
    place = items.index(sources[0])
    for _, item in sorted(enumerate(items), key=lambda each: abs(each[0] - place)):
        if fault and not fault.startswith("says") and (left := unfounded(text, [*sources, item], zone)) != fault:
            sources, fault = [*sources, item], left
    return sources


def _misuse(snapshot: Snapshot, proposal: Proposal) -> str | None:
    evidence, target = proposal.evidence, proposal.target
    if proposal.op in ("reject", "reword") and target:
        if not target.derived or target.sources[0] not in {item.id for item in proposal.sources}:
            return "it may correct only what a cycle found in the turns that it cites"
        if snapshot.targeting([target.id], "review", "hold", any_time=True):
            return "a person has ruled on its target"
    if proposal.op == "reject":
        return None
    if not 0 < len(proposal.text) <= _LONGEST:
        return f"it needs a text, of at most {_LONGEST:,} characters"
    if proposal.sort in ("fact", "rule") and (evidence.origin != "person" or not evidence.actor):
        return f"a {proposal.sort} must quote a person"
    if proposal.sort == "fix" and not (proposal.turn.failed or proposal.turn.commands):
        return "a fix must quote the error of a failed call"
    return None


def has_authority(snapshot: Snapshot, proposal: Proposal) -> bool:
    """Whether it quotes the owner's own words, not something pasted, and draws on no tool's output or other person."""
    evidence, owners = proposal.evidence, snapshot.policy.beliefs.owners
    # A command in backticks is part of its sentence, but a quotation that holds nothing else may have been pasted.
    own = _found(fold(proposal.quote), own_words(fold(_CODE.sub(r" \1 ", evidence.text))))
    only_code = any(_found(proposal.quote, code) for code in _CODE.findall(evidence.text))
    return bool(own and not only_code and evidence.kind == "message") and all(
        speaks_with_authority(item, owners)
        or (item is not evidence and item.kind == "message" and item.origin == "agent")
        for item in proposal.sources
    )
