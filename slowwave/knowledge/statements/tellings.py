"""Facts of any kind, in the speaker's own words: a clause that stands alone, with the details that follow it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf

from slowwave.knowledge.statements.clauses import (
    addresses,
    asserts,
    clauses,
    odds_alone,
    points,
    refers_back,
    stands_alone,
)
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import Sentence
from slowwave.knowledge.statements.relative_dates import dated
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.topics import topic

_LONGEST = 320  # characters
_BRIEF = 12  # words; at work, a longer sentence is about the task in hand
_SAYS_ENOUGH = 2  # particulars, in a detail or in a reply that leans on an earlier message
# The least odds of a fact: in a chat, if the speaker says "I" or "we" in it, and anywhere else.
_IN_A_CHAT, _OF_ONESELF, _ELSEWHERE = 0.1, 0.05, 0.96
_WORTH_OF_A_REMARK = 0.3  # of a particular word in what is surely no fact
_PLAINLY = 0.6  # with these odds, it is no chatter
# The odds of standing alone with which a clause is no detail of the fact before it: with a name or figure, and without.
_APART, _SURELY_APART = 0.8, 0.97


@dataclass
class _Passage:
    clauses: list[Sentence]
    plain: bool = False  # it is surely a fact, and surely understood
    alone: float = 1.0  # the odds that it is understood without the words before it
    claims: bool = False  # it makes a typed claim, and ends with that, so it takes only what refers back to it

    def takes(self, clause: Sentence, chatting: bool) -> bool:
        """Whether the clause tells more about it."""
        likely = clause.odds.fact >= (_OF_ONESELF if chatting else _ELSEWHERE)
        has_room = sum(len(each.text) for each in (*self.clauses, clause)) <= _LONGEST
        belongs = not addresses(clause) and (not self.claims or refers_back(clause))
        return likely and has_room and belongs and clause.particulars >= _SAYS_ENOUGH

    @property
    def worth(self) -> float:
        """Its particular words, which count for more the likelier it is a fact."""
        if self.claims or self.plain or _says_never(self.clauses[0]):
            return inf
        likeliest = max(clause.odds.fact for clause in self.clauses)
        return sum(clause.particulars for clause in self.clauses) * (likeliest + _WORTH_OF_A_REMARK)


def tellings_in(
    text: str, said: Sequence[Sentence], said_at: datetime, *, claims: Collection[Statement], chatting: bool
) -> Iterator[Statement]:
    """A clause that makes one of the `claims` is a fact whatever its odds. Outside a chat, only plain facts count."""
    for passage in _passages(said, claims, chatting):
        if len(passage.clauses[0].text) <= _LONGEST and (passage.alone or passage.worth >= _SAYS_ENOUGH):
            first, last = passage.clauses[0], passage.clauses[-1]
            yield Statement(
                kind="fact",
                quote=text[first.offset : last.end],
                offset=first.offset,
                value=dated(_joined(passage.clauses), said_at.date()),
                vague=not passage.plain,
                alone=passage.alone,
                worth=passage.worth if chatting else inf,
            )


def _passages(said: Sequence[Sentence], claims: Collection[Statement], chatting: bool) -> Iterator[_Passage]:
    current: _Passage | None = None
    for clause in clauses(said):
        following = current
        if any(clause.offset <= claim.offset < clause.end for claim in claims):
            alone = 1.0 if stands_alone(clause) and not points(clause) else _alone(clause, chatting)
            following = _Passage([clause], plain=not points(clause), alone=alone, claims=True)
        elif clause.is_question:
            following = None
        elif asserts(clause):
            following = _placed(clause, current, chatting)
        if current and following is not current:
            yield current
        current = following
    if current:
        yield current


def _placed(clause: Sentence, current: _Passage | None, chatting: bool) -> _Passage | None:
    """Adds the clause to the current passage, begins another with it, or passes over it. Returns the one now open."""
    odds = clause.odds
    is_detail = current is not None and current.takes(clause, chatting)
    apart = not current or not current.alone or not is_detail
    if _opens(clause, chatting) and (apart or _is_apart(clause)):
        plain = min(odds.fact, odds_alone(clause)) >= _PLAINLY and not points(clause)
        return _Passage([clause], plain=plain, alone=_alone(clause, chatting))
    if current and is_detail:
        current.clauses.append(clause)
    if current or not chatting or odds.fact < _PLAINLY or addresses(clause):
        return current
    return _Passage([clause], alone=0.0)


def _alone(clause: Sentence, chatting: bool) -> float:
    """Outside a chat, no earlier turn could explain it."""
    if not chatting:
        return 1.0
    return odds_alone(clause) / (2 if points(clause) or refers_back(clause) else 1)


def _opens(clause: Sentence, chatting: bool) -> bool:
    """Whether a fact may begin with it."""
    if not chatting:
        likely = clause.odds.fact >= _ELSEWHERE
    elif pattern("prose", "first_person").search(clause.plain) and not addresses(clause):
        likely = clause.odds.fact >= _OF_ONESELF or _says_never(clause)
    else:
        likely = clause.odds.fact >= _IN_A_CHAT and not _is_about_the_listener(clause)
    return likely and stands_alone(clause)


def _is_about_the_listener(clause: Sentence) -> bool:
    listener = pattern("tellings", "listener").search(clause.plain)
    return bool(listener and not pattern("prose", "first_person").search(clause.plain, 0, listener.start()))


def _says_never(clause: Sentence) -> bool:
    """What one has never done is seldom said in passing, and a later fact may contradict it."""
    return bool(pattern("changes", "never").search(clause.plain))


def _is_apart(clause: Sentence) -> bool:
    """Whether it is surely a fact of its own, so that a later one can replace it alone."""
    least = _APART if pattern("tellings", "checkable").search(clause.text) else _SURELY_APART
    sure = clause.odds.alone >= least and clause.odds.fact >= _PLAINLY and not points(clause)
    return sure or _says_never(clause)


def _joined(parts: Sequence[Sentence]) -> str:
    *others, last = (" ".join(part.text.replace("**", " ").split()).rstrip(",;，；\\") for part in parts)
    return " ".join([*(words if words.endswith(tuple(".!?。！？")) else f"{words};" for words in others), last])


def is_settled(sentence: Sentence) -> bool:
    """Whether it says how something is, and is neither a passing thought nor a line of output."""
    plain = sentence.plain
    if pattern("tellings", "musing").search(plain) or pattern("instructions", "technical").search(sentence.text):
        return False
    return bool(pattern("tellings", "standing").match(plain)) and len(topic(plain)) > 2 and len(plain.split()) <= _BRIEF
