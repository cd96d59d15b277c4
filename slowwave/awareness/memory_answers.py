"""What memory alone can say to a question. It says how sure it is, and below a threshold only shows what is near."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from slowwave.awareness.answer_spans import answering, is_no_chance, nearest, undated
from slowwave.awareness.answers import Answer, cite, current_answer, told
from slowwave.awareness.confidence import CONSIDERED, chances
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
_LIKELY = 0.1  # the chance from which a passage of the same exchange is quoted as well
_NEGLIGIBLE = 0.03  # a chance that is not worth the look-ups
_EXCHANGE = 4  # events


@dataclass(frozen=True)
class Asked:
    text: str
    actor: str | None = None  # who "I" is
    context: Sequence[str] = ()


class _Quotation(NamedTuple):
    hit: Hit
    chance: float
    words: str
    is_whole: bool  # it holds all of the question's terms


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
    return find(snapshot, asked.text, limit=CONSIDERED, kinds=kinds, context=asked.context or None)


def from_passages(snapshot: Snapshot, asked: Asked, hits: Sequence[Hit], least: float) -> Answer | None:
    """The words of the likeliest passage, if it is sure to `least`."""
    if asked.actor and is_personal(asked.text):
        hits = [hit for hit in hits if name_key(hit.item.actor or "") == name_key(asked.actor)]
    found = _quotations(snapshot, asked.text, hits)
    whole = [each for each in found if each.is_whole]
    speakers = {each.hit.item.actor for each in whole if each.hit.item.origin == "person"}
    if not found or (len(speakers) > 1 and not asked.actor and is_personal(asked.text)):  # any of them could be "I"
        return None
    best, *others = found
    if best.is_whole and not has_cue("past", asked.text):
        # Versions of one statement agree on what is asked about, so they are no rivals. The latest holds.
        agreeing = [each for each in whole if _same_voice(each.hit.item, best.hit.item)]
        quoted = [max(agreeing, key=_when_said)]
    else:
        near = [each for each in others if each.chance >= _LIKELY and _same_exchange(each.hit.item, best.hit.item)]
        agreeing = quoted = [best, *near[:1]]
    sure = sum(each.chance for each in found if any(_same_words(each, other) for other in agreeing))
    if sure < least:
        return None
    told = (
        e.words if e.is_whole else _standing_alone(snapshot, e.hit.item, e.words)
        for e in sorted(quoted, key=_when_said)
    )
    unquoted = [each for each in whole if all(each.words != other.words for other in quoted)]
    return Answer(
        answer=" … ".join(told),
        status="answered",
        source="memory",
        confidence=round(sure, 2),
        sources=[each.hit.item.id for each in quoted],
        citations=[cite(each.hit.item, each.hit.passage) for each in quoted],
        related=[cite(each.hit.item, each.words) for each in unquoted[:3]],
    )


def _quotations(snapshot: Snapshot, question: str, hits: Sequence[Hit]) -> list[_Quotation]:
    """Of the hits that say something in the form asked for, and still stand. The likeliest is first."""
    found = []
    for hit, chance in zip(hits, chances(snapshot, question, hits), strict=True):
        words, is_whole = _words_of(snapshot, question, hit)
        # With no rival to stand out from, one word in common is chance.
        is_no_accident = is_whole or len(hits) > 1 or len(key_terms(question) & key_terms(words)) > 1
        if words and is_no_accident and (is_whole or chance >= _NEGLIGIBLE) and _holds(snapshot, hit):
            found.append(_Quotation(hit, chance, words, is_whole))
    return sorted(found, key=lambda each: -each.chance)


def _words_of(snapshot: Snapshot, question: str, hit: Hit) -> tuple[str, bool]:
    """What the hit says to the question, if anything, and whether that holds all of its terms."""
    item = hit.item
    if item.kind in ("fix", "command", "finding"):  # an entry of the playbook only makes sense in full
        return item.text, False
    if (whole := answering(question, hit.passage, item.actor or "")) and is_no_chance(question, whole):
        return whole, True
    if near := whole or nearest(question, hit.passage):
        return near, False
    if item.time_exact and (told := undated(question, hit.passage)):
        return f"Said on {day_in(item.occurred_at, snapshot.policy.zone)}: {told}", False
    return "", False


def _when_said(quotation: _Quotation) -> tuple[datetime, int]:
    return quotation.hit.item.occurred_at, quotation.hit.item.seq


def _same_words(one: _Quotation, other: _Quotation) -> bool:
    """A rule is no rival of the message that it was read from."""
    return one is other or (one.words == other.words and one.hit.item.derived != other.hit.item.derived)


def _same_exchange(one: Item, other: Item) -> bool:
    are_turns = one.kind == other.kind == "message" and one.conversation == other.conversation
    return are_turns and abs(one.seq - other.seq) <= _EXCHANGE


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
