"""What memory alone can say to a question. It says how sure it is, and below a threshold only shows what is near."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from slowwave.awareness.answer_spans import answering, is_no_chance, nearest
from slowwave.awareness.answers import Answer, cite, current_answer, told
from slowwave.awareness.confidence import confidence
from slowwave.knowledge.beliefs import belief_of, claim_statuses
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import OWNER, Item
from slowwave.model.kinds.awareness import StoredAnswer
from slowwave.model.kinds.facts import Fact
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.times import day_in
from slowwave.recall.search import Hit, find
from slowwave.teachers.questions import has_cue, is_personal, key_terms, plain, question_key
from slowwave.text.cues import cues
from slowwave.text.names import name_key
from slowwave.text.terms import CJK
from slowwave.warehouse.listings import keyed_by_own_actor
from slowwave.warehouse.snapshot import Snapshot

_TOKEN = re.compile(f"[{CJK}]|[^\\s{CJK},;:!?'’\"“”()，。？！、]+")
_LONGEST_NAME = 5  # words, or Chinese characters
# A summary repeats what was said without its later fate, and a tool's result is about one moment.
_QUOTABLE = ("message", "note", "constraint", "insight", "commitment", "finding", "fix", "command")


@dataclass(frozen=True)
class Asked:
    text: str
    actor: str | None = None  # who "I" is
    context: Sequence[str] = ()


def from_beliefs(snapshot: Snapshot, asked: Asked) -> Answer | None:
    """For a question that names a subject and a predicate, and nothing else but values that it has had."""
    for subject, claims in _subjects(snapshot, asked).items():
        rest = key_terms(asked.text, with_pairs=False) - key_terms(subject)
        for predicate in sorted({Claim.of(claim).predicate for claim in claims}, key=lambda name: (-len(name), name)):
            if (extra := _beyond(predicate, rest, asked.text)) is None:
                continue
            verdict = belief_of(snapshot, subject, predicate, context=asked.context)
            values = list(dict.fromkeys(Claim.of(claim).value for claim in verdict.claims))
            ever = " ".join(Claim.of(claim).value for claim in claims if Claim.of(claim).predicate == predicate)
            if verdict.status not in ("accepted", "contested") or not extra <= key_terms(ever):
                continue
            citations = [
                cite(claim, _stated(Claim.of(claims[0]).subject, predicate, claim)) for claim in verdict.claims
            ]
            answer = Answer(source="belief", sources=[claim.id for claim in verdict.claims], citations=citations)
            if verdict.status == "accepted":
                answer.status, answer.answer = "answered", ", ".join(verdict.accepted)
            else:
                answer.status, answer.answer = "contested", f"People disagree: {' or '.join(values)}."
            return answer
    return None


def _stated(subject: str, predicate: str, item: Item) -> str:
    return claim_text(item.body | {"subject": subject, "predicate": predicate})


def _beyond(predicate: str, terms: frozenset[str], question: str) -> frozenset[str] | None:
    """The question's terms that do not name the predicate, or None if it is not named."""
    cue = cues("questions")["predicates"].get(predicate, {})
    names = [predicate.replace("_", " "), *cue.get("names", "").split()]
    spelt = {name: key_terms(name, with_pairs=False) for name in names}
    if not any(own <= terms if own else name in plain(question) for name, own in spelt.items()):
        return None
    return terms.difference(*spelt.values(), key_terms(cue.get("allows", "")))


def _subjects(snapshot: Snapshot, asked: Asked) -> dict[str, list[Item]]:
    names = _names_in(asked.text)
    if is_personal(asked.text):
        names += [name_key(asked.actor)] if asked.actor else _the_person(snapshot)
    found: dict[str, list[Item]] = {}
    for claim in snapshot.find(kind="claim", key=names):
        found.setdefault(claim.key or "", []).append(claim)
    return dict(sorted(found.items(), key=lambda subject: -len(subject[0])))


def _names_in(text: str) -> list[str]:
    """Every short run of words, since any may be a name."""
    spans = [token.span() for token in _TOKEN.finditer(text[:500])]
    runs = (
        text[start:end] for place, (start, _) in enumerate(spans) for _, end in spans[place : place + _LONGEST_NAME]
    )
    return list({name_key(run).rstrip(".") for run in runs})


def _the_person(snapshot: Snapshot) -> list[str]:
    """Whom "I" means when nobody says: the one person who has spoken of themselves, else the owner."""
    speakers = {claim.key or "" for claim in keyed_by_own_actor(snapshot, "claim", limit=500)}
    return list(speakers) if len(speakers) == 1 else [OWNER]


def from_answers(snapshot: Snapshot, asked: Asked) -> Answer | None:
    """The same question, answered before: by a person at any time, or by a teacher lately."""
    key = question_key(asked.text)
    reviews = snapshot.targeting((question.id for question in snapshot.of_kind("question", key=key)), "review")
    states = item_states(snapshot, reviews)
    if said := told(snapshot, [review for review in reviews if states[review.id] == "active"]):
        text, review = StoredAnswer.of(said[-1]).answer, said[-1].needs_all[0]
        citation = cite(said[-1], text).model_copy(update={"id": review})
        return Answer(answer=text, status="answered", source="person", sources=[review], citations=[citation])
    oldest = snapshot.clock - timedelta(days=min(snapshot.policy.awareness.answer_days, 36_500))
    if not (last := current_answer(snapshot, key)) or last.occurred_at <= oldest:
        return None
    if (taught := StoredAnswer.of(last)).briefed:
        return None  # the memory that it was read from may have moved on
    return Answer(
        answer=taught.answer,
        status="answered",
        source="teacher",
        id=last.id,
        teacher=taught.teacher,
        sources=[last.id, *(taught.sources or ())],
        notes=[f"Remembered from {day_in(last.occurred_at, snapshot.policy.zone)}; --fresh asks again."],
    )


def nearby(snapshot: Snapshot, asked: Asked) -> list[Hit]:
    kinds = [kind for kind in _QUOTABLE if kind != "fix" or has_cue("about_trouble", asked.text)]
    return find(snapshot, asked.text, limit=10, kinds=kinds, context=asked.context or None)


def from_passages(snapshot: Snapshot, asked: Asked, hits: Sequence[Hit], least: float) -> Answer | None:
    """A statement that holds all of the question's terms; else the best passage, if it is sure to `least`."""
    if asked.actor and is_personal(asked.text):
        hits = [hit for hit in hits if name_key(hit.item.actor or "") == name_key(asked.actor)]
    stated = [
        (hit, statement)
        for hit in hits
        if (statement := answering(asked.text, hit.passage, hit.item.actor or "")) and _holds(snapshot, hit)
    ]
    speakers = {hit.item.actor for hit, _ in stated if hit.item.origin == "person"}
    if len(speakers) > 1 and not asked.actor and is_personal(asked.text):
        return None  # any of them could be "I"
    plain_ones = (found for found in stated if is_no_chance(asked.text, found[1], place=hits.index(found[0])))
    if best := next(plain_ones, None):
        # Versions of one statement agree on what is asked about, so they are no rivals.
        versions = [found for found in stated if _same_voice(found[0].item, best[0].item)]
        others = [hit for hit in hits if all(hit is not version for version, _ in versions)]
        sure = confidence(asked.text, best[0], others)
        if not has_cue("past", asked.text):
            best = max(versions, key=lambda found: (found[0].item.occurred_at, found[0].item.seq))
    elif hits and (words := _words_of(asked, hits)) and _holds(snapshot, hits[0]):
        best, sure = (hits[0], words), confidence(asked.text, hits[0], hits)
    if not best or sure < least:
        return None
    hit, statement = best
    return Answer(
        answer=statement if best in stated else _standing_alone(snapshot, hit.item, statement),
        status="answered",
        source="memory",
        confidence=round(sure, 2),
        sources=[hit.item.id],
        citations=[cite(hit.item, hit.passage)],
        related=[cite(other.item, words) for other, words in stated if words != statement][:3],
    )


def _words_of(asked: Asked, hits: Sequence[Hit]) -> str | None:
    """The best hit's nearest statement; or all of a playbook's entry, which only makes sense whole."""
    best = hits[0]
    words = best.item.text if best.item.kind in ("fix", "command", "finding") else nearest(asked.text, best.passage)
    # With no rival to stand out from, one word in common is chance.
    return words if len(hits) > 1 or len(key_terms(asked.text) & key_terms(words or "")) > 1 else None


def _standing_alone(snapshot: Snapshot, item: Item, statement: str) -> str:
    """The fact that was read from those words, if there is one: it says who is meant, and when."""
    facts = (each for each in snapshot.dependents([item.id]) if each.kind == "fact" and not Fact.of(each).vague)
    return next((fact.text for fact in facts if Fact.of(fact).quote == statement), statement)


def _same_voice(one: Item, other: Item) -> bool:
    return (one.kind, one.actor, one.context) == (other.kind, other.actor, other.context)


def _holds(snapshot: Snapshot, hit: Hit) -> bool:
    """It still stands, and so do the beliefs and the rules that were read from it."""
    if hit.by:
        return False
    read = snapshot.dependents([(item := hit.item).id])
    claims, rules = ([each for each in read if each.kind == kind] for kind in ("claim", "constraint"))
    return (
        set(claim_statuses(snapshot, claims).values()) <= {"accepted"}
        and set(item_states(snapshot, rules).values()) <= {"active"}
        and validities(snapshot, [item])[item.id] == "current"
    )


def is_private(snapshot: Snapshot, asked: Asked, hits: Sequence[Hit]) -> bool:
    """About the asker, or someone who speaks in this memory. A teacher could only make the answer up."""
    speakers = {hit.item.actor for hit in hits if hit.item.origin == "person"}
    speakers |= {claim.actor for claims in _subjects(snapshot, asked).values() for claim in claims}
    names = {name_key(name) for name in speakers if name} - {"user", "assistant", OWNER}
    return is_personal(asked.text) or not names.isdisjoint(_names_in(asked.text))
