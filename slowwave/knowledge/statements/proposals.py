"""What a teacher says that a message states. It is kept only as far as the message's own words bear it out."""

import re
from datetime import datetime
from typing import Literal

from pydantic import Field

from slowwave.knowledge.statements.dates import since
from slowwave.knowledge.statements.notation import pattern
from slowwave.knowledge.statements.prose import QUOTED, Sentence, fold, own_words, sentences
from slowwave.knowledge.statements.statement import Statement
from slowwave.model.report import Record
from slowwave.text.cues import cues
from slowwave.text.names import name_key

_PREDICATE = re.compile(r"[a-z][a-z0-9_]{1,40}")
_LONGEST_VALUE = 200


class Proposal(Record):
    message: int = Field(description="The number of the message.")
    quote: str = Field(description="The words that state it, copied exactly.")
    kind: Literal["fact", "rule", "insight"]
    subject: str = Field("speaker", description='"speaker", or the name that the quote gives.')
    predicate: str = Field("", description="For a fact, in snake_case.")
    value: str = Field("", description="For a fact, a few words copied from the quote.")
    negated: bool = False


class Proposals(Record):
    statements: list[Proposal]


def vetted(proposal: Proposal, text: str, speaker: str, said_at: datetime) -> Statement | None:
    """None if the words are there but do not state it. Words that are not there go on, for the gate to refuse."""
    quote, folded = fold(proposal.quote.strip()), fold(text)
    subject = None if name_key(proposal.subject) in ("", "speaker", "i", "我", name_key(speaker)) else proposal.subject
    predicate = re.sub(r"[\s-]+", "_", proposal.predicate.strip().lower())
    value = proposal.value.strip()
    is_fact = proposal.kind == "fact"
    if not quote or (is_fact and not (_PREDICATE.fullmatch(predicate) and 0 < len(value) <= _LONGEST_VALUE)):
        return None
    if (start := folded.find(quote)) < 0:
        kind: Literal["claim", "insight"] = "claim" if is_fact else "insight"
        return Statement(kind=kind, quote=proposal.quote, offset=0, predicate=predicate, value=value or proposal.quote)
    place = folded.find(fold(value), start, start + len(quote)) if is_fact else start
    # The whole sentence is cited: "push to main" is also a quotation from "never push to main".
    sentence = next((s for s in sentences(text, own_words(folded)) if 0 <= place - s.offset < len(s.text)), None)
    if not sentence or not _is_asserted(sentence, place - sentence.offset, is_fact):
        return None
    if not is_fact:
        wording: Literal["constraint", "insight"] = "constraint" if proposal.kind == "rule" else "insight"
        return Statement(kind=wording, quote=sentence.text, offset=sentence.offset, value=sentence.text)
    if not _bears_out(sentence, place - sentence.offset, subject, predicate, proposal.negated):
        return None
    began = since(sentence.text, sentence.plain, said_at) if predicate in cues("facts")["anchors"] else None
    if began and began.earliest and began.earliest > said_at:
        return None
    return Statement(
        kind="claim",
        quote=sentence.text,
        offset=place,
        subject=subject,
        predicate=predicate,
        value=text[place : place + len(value)],
        denied=proposal.negated,
        since=began,
    )


def _is_asserted(sentence: Sentence, place: int, is_fact: bool) -> bool:
    before, after = sentence.plain[:place], sentence.plain[place:]
    if after.startswith(QUOTED) and sentence.text[place - 1 : place] != "`":
        return False
    if sentence.is_question and not (is_fact and pattern("facts", "asking").search(after)):
        return False
    return not pattern("prose", "reported").search(before) and not pattern("prose", "unreal").search(before)


def _bears_out(sentence: Sentence, place: int, subject: str | None, predicate: str, negated: bool) -> bool:
    """The sentence must name the subject, speak of the predicate, and agree about any "not"."""
    before = sentence.plain[:place]
    if subject is None:
        named = pattern("facts", "first_person").search(sentence.plain) and not pattern("facts", "others").search(
            before
        )
    else:
        named = fold(subject) in sentence.plain
    on_topic = predicate not in cues("facts")["anchors"] or pattern("facts", predicate, "anchors").search(
        sentence.plain
    )
    denial = bool(pattern("facts", "denial").search(re.split("[,;，；]", before)[-1]))
    agrees = denial == negated or (predicate == "dislikes" and not negated)
    return bool(named and on_topic and agrees and not pattern("facts", "planned").search(before))
