"""Facts of any kind, in the speaker's own words: a clause that stands alone, with the details that follow it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from slowwave.knowledge.statements.clauses import addresses, asserts, clauses, points, refers_back, stands_alone
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import Sentence
from slowwave.knowledge.statements.relative_dates import dated
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.topics import topic

_LONGEST = 320  # characters
_SAYS_ENOUGH = 2  # particulars, in a detail or in a reply that leans on an earlier message
# The least odds of a fact: in a chat, if the speaker says "I" or "we" in it, and anywhere else.
_IN_A_CHAT, _OF_ONESELF, _ELSEWHERE = 0.1, 0.05, 0.96
_PLAINLY = 0.6  # with these odds, it is no chatter
_APART = 0.8  # the odds of standing alone with which a clause is no detail of the fact before it


@dataclass
class _Passage:
    clauses: list[Sentence]
    plain: bool = False  # it is surely a fact, and surely understood
    leans: bool = False  # it is understood only after an earlier message
    claims: bool = False  # it makes a typed claim, and ends with that, so it takes only what refers back to it

    def takes(self, clause: Sentence, chatting: bool) -> bool:
        """Whether the clause tells more about it."""
        likely = clause.odds.fact >= (_OF_ONESELF if chatting else _ELSEWHERE)
        has_room = sum(len(each.text) for each in (*self.clauses, clause)) <= _LONGEST
        belongs = not addresses(clause) and (not self.claims or refers_back(clause))
        return likely and has_room and belongs and clause.particulars >= _SAYS_ENOUGH

    @property
    def is_worth_keeping(self) -> bool:
        says_enough = not self.leans or sum(clause.particulars for clause in self.clauses) >= _SAYS_ENOUGH
        return says_enough and len(self.clauses[0].text) <= _LONGEST


def tellings_in(
    text: str, said: Sequence[Sentence], said_at: datetime, *, claims: Collection[Statement], chatting: bool
) -> Iterator[Statement]:
    """A clause that makes one of the `claims` is a fact whatever its odds. Outside a chat, only plain facts count."""
    for passage in _passages(said, claims, chatting):
        if passage.is_worth_keeping:
            first, last = passage.clauses[0], passage.clauses[-1]
            yield Statement(
                kind="fact",
                quote=text[first.offset : last.end],
                offset=first.offset,
                value=dated(_joined(passage.clauses), said_at.date()),
                vague=not passage.plain,
                leans=passage.leans,
            )


def _passages(said: Sequence[Sentence], claims: Collection[Statement], chatting: bool) -> Iterator[_Passage]:
    current: _Passage | None = None
    before: Sentence | None = None
    for clause in clauses(said):
        following = current
        if any(clause.offset <= claim.offset < clause.end for claim in claims):
            following = _Passage([clause], plain=not points(clause), claims=True)
        elif clause.is_question:
            following = None
        elif asserts(clause):
            following = _placed(clause, current, before, chatting)
        if current and following is not current:
            yield current
        current, before = following, clause
    if current:
        yield current


def _placed(clause: Sentence, current: _Passage | None, before: Sentence | None, chatting: bool) -> _Passage | None:
    """Adds the clause to the current passage, begins another with it, or passes over it. Returns the one now open."""
    odds = clause.odds
    is_detail = current is not None and current.takes(clause, chatting)
    apart = not current or current.leans or not is_detail
    if _opens(clause, chatting) and (apart or _is_apart(clause)):
        return _Passage([clause], plain=min(odds.fact, odds.alone) >= _PLAINLY and not points(clause))
    if current and is_detail:
        current.clauses.append(clause)
    if current or not chatting or odds.fact < _PLAINLY or addresses(clause):
        return current
    if before and stands_alone(before) and not addresses(before):
        return _Passage([before, clause])
    return _Passage([clause], leans=True)


def _opens(clause: Sentence, chatting: bool) -> bool:
    """Whether a fact may begin with it."""
    if not chatting:
        likely = clause.odds.fact >= _ELSEWHERE
    elif pattern("prose", "first_person").search(clause.plain) and not addresses(clause):
        likely = clause.odds.fact >= _OF_ONESELF or _says_never(clause)
    else:
        likely = clause.odds.fact >= _IN_A_CHAT
    return likely and stands_alone(clause)


def _says_never(clause: Sentence) -> bool:
    """What one has never done is seldom said in passing, and a later fact may contradict it."""
    return bool(pattern("changes", "never").search(clause.plain))


def _is_apart(clause: Sentence) -> bool:
    """Whether it is surely a fact of its own, so that a later one can replace it alone."""
    sure = clause.odds.alone >= _APART and clause.odds.fact >= _PLAINLY and not points(clause)
    return sure or _says_never(clause)


def _joined(parts: Sequence[Sentence]) -> str:
    *others, last = (" ".join(part.text.replace("**", " ").split()).rstrip(",;，；\\") for part in parts)
    return " ".join([*(words if words.endswith(tuple(".!?。！？")) else f"{words};" for words in others), last])


def is_settled(sentence: Sentence) -> bool:
    """Whether it says how something is, and is neither a passing thought nor a line of output."""
    plain = sentence.plain
    if pattern("tellings", "musing").search(plain) or pattern("instructions", "technical").search(sentence.text):
        return False
    return bool(pattern("tellings", "standing").match(plain)) and len(topic(plain)) > 2
