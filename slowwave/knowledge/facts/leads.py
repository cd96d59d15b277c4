"""A reply such as "We go twice a week" means nothing alone, so it is quoted with the words that led to it.

A logistic regression says which words those are. training/train.py makes its weights.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from math import exp
from pathlib import Path
from typing import NamedTuple

from slowwave.knowledge.facts.mentions import Mention, last_words, mentions_in, photo_in, questions_in
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import fold
from slowwave.knowledge.statements.relative_dates import undated
from slowwave.knowledge.statements.topics import topic
from slowwave.model.item import Item
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

WEIGHTS = Path(__file__).with_name("leads.json")
TURNS = 4  # how far back a lead is looked for
_POINTING = ("this", "zhe")  # groups of the cue `leaning_word`
_AGREEING = {"<kin>", "has:name", "has:plural"}  # signs that a pronoun may agree with
_NEARBY = 200  # events, among which those turns must have arrived


class Candidate(NamedTuple):
    message: Item
    mention: Mention
    features: list[str]


class Lead(NamedTuple):
    message: str  # its id
    words: str  # as they are put before the reply
    odds: float  # that they name what the reply is about


def turns_before(snapshot: Snapshot, message: Item) -> list[Item]:
    """The last messages before it in its conversation, the latest first."""
    if not message.conversation:
        return []
    nearby = Range(since=message.seq - _NEARBY, before=message.seq)
    return snapshot.find(
        derived=False, seq=nearby, conversation=message.conversation, kind="message", order="-seq", limit=TURNS
    )


def lead_to(reply: str, offset: int, message: Item, earlier: Sequence[Item]) -> Lead | None:
    """The words that best say what the reply is about. It stands at `offset` in the message."""
    if not (best := max(candidates(reply, offset, message, earlier), key=_score, default=None)):
        return None
    return Lead(best.message.id, _worded(best, message), 1 / (1 + exp(-_score(best))))


def candidates(reply: str, offset: int, message: Item, earlier: Sequence[Item]) -> Iterator[Candidate]:
    """What the speaker said or showed before, and what the listener has just asked."""
    about, pronoun = topic(reply), _first_pronoun(reply)
    asked = [each for said in earlier[:1] if said.actor != message.actor for each in questions_in(said.text)]
    since: set[str] = set()  # the words of the turns after the one in hand
    news = 0  # the speaker's plain facts after the mention in hand
    for back, said in enumerate([message, *earlier]):
        own = said.actor == message.actor
        if said is message:
            mentions = _beside(said.text, offset, pronoun)
        elif own:
            mentions = mentions_in(said.text)
        else:
            mentions = asked if back == 1 else []
        for mention in reversed(mentions):
            place = f"{mention.sort} {'of own' if own else 'of other'}, back:{min(back, 3)}"
            features = [
                *mention.features,
                place,
                f"{place}, asked:{bool(asked)}",
                f"{place}, for:{pronoun}",
                f"shared_with_reply:{min(len(mention.topic & about), 2)}",
                f"shared_since:{min(len(mention.topic & since), 2)}",
                f"news_since:{min(news, 2)}, own:{own}",
                *(f"{sign}, for:{pronoun}" for sign in mention.features & _AGREEING),
            ]
            yield Candidate(said, mention, features)
            news += mention.is_news
        if back < len(earlier):
            since |= last_words(said.text) if back else set().union(*(mention.topic for mention in mentions))


def _beside(text: str, offset: int, pronoun: str | None) -> list[Mention]:
    """In the reply's own message. A caption often misses the point, so it counts only if the reply points at it."""
    before = [each for each in mentions_in(text) if each.end <= offset]
    return [*before, *photo_in(text)] if pronoun in _POINTING else before


def _first_pronoun(reply: str) -> str | None:
    found = pattern("tellings", "leaning_word").search(fold(reply))
    return found.lastgroup if found else None


def _worded(lead: Candidate, message: Item) -> str:
    """It says only what came before, since the lead may be badly chosen."""
    words = undated(" ".join(lead.mention.text.split())).rstrip(".!。！")
    if lead.mention.sort == "photo":
        return f"(photo: {words})"
    return f"(after “{words}”)" if lead.message.actor == message.actor else f"(to “{words}”)"


def _score(candidate: Candidate) -> float:
    weights = _weights()
    return weights["intercept"] + sum(map(weights.get, candidate.features, repeat(0.0)))


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
