"""A reply such as "We go twice a week" means nothing alone, so it is quoted with the words that led to it."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo
from typing import NamedTuple

from slowwave.knowledge.statements.clauses import clauses, stands_alone
from slowwave.knowledge.statements.prose import Sentence, fold, own_words, sentences
from slowwave.knowledge.statements.relative_dates import dated
from slowwave.knowledge.statements.topics import topic
from slowwave.model.item import Item
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

_TURNS = 4  # how far back a lead is looked for
_NEARBY = 200  # events, among which those turns must have arrived
_END = 600  # characters at the end of a long message, which is what a reply answers
_LONGEST = 110
_TELLING = 0.3  # the odds of a fact with which a clause tells of its own speaker
_NAMES_ITS_TOPIC = 0.4  # the odds of standing alone that a question needs


class Lead(NamedTuple):
    message: str  # its id
    words: str  # as they are put before the reply


def turns_before(snapshot: Snapshot, message: Item) -> list[Item]:
    """The last messages before it in its conversation, the latest first."""
    if not message.conversation:
        return []
    nearby = Range(since=message.seq - _NEARBY, before=message.seq)
    return snapshot.find(
        derived=False, seq=nearby, conversation=message.conversation, kind="message", order="-seq", limit=_TURNS
    )


def lead_to(reply: str, message: Item, earlier: Sequence[Item], zone: tzinfo) -> Lead | None:
    """The clause of the `earlier` turns that best says what the reply is about."""
    about = topic(reply)

    def fitness(candidate: tuple[int, Sentence]) -> float:
        """Words that the reply shares, or that the turns between took up, show what was being talked about."""
        back, clause = candidate
        words, between = topic(clause.plain), topic(" ".join(each.text[-_END:] for each in earlier[:back]))
        shared = 2 * min(len(words & about), 2) + min(len(words & between), 2)
        return shared + 2.5 * clause.is_question + clause.odds.fact - back / 2 - len(clause.text) / 60

    if not (best := max(_candidates(message, earlier), key=fitness, default=None)):
        return None
    said, clause = earlier[best[0]], best[1]
    words = dated(" ".join(clause.text.split()), said.occurred_at.astimezone(zone).date())
    return Lead(said.id, f"{words} …" if said.actor == message.actor else f"(to “{words}”)")


def _candidates(message: Item, earlier: Sequence[Item]) -> Iterator[tuple[int, Sentence]]:
    """What the speaker told before, and what the listener has just asked or remarked, with how many turns back."""
    for back, said in enumerate(earlier):
        own = said.actor == message.actor
        if own or back == 0:
            last = (
                each for each in sentences(said.text, own_words(fold(said.text))) if each.end > len(said.text) - _END
            )
            yield from ((back, clause) for clause in clauses(last) if _may_lead(clause, own))


def _may_lead(clause: Sentence, own: bool) -> bool:
    """The listener's own news is no lead: what follows it is a reaction."""
    if len(clause.text) > _LONGEST:
        return False
    if clause.is_question:
        return not own and clause.odds.alone >= _NAMES_ITS_TOPIC and clause.particulars > 0
    return own == (clause.odds.fact >= _TELLING) and stands_alone(clause)
