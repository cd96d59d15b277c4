"""Finds what a person states or instructs in a message, with no model. Precision comes first."""

from collections.abc import Sequence
from datetime import datetime

from slowwave.knowledge.statements.facts import facts_in
from slowwave.knowledge.statements.instructions import instructions_in, listed_rules
from slowwave.knowledge.statements.prose import fold, own_words, sentences
from slowwave.knowledge.statements.sieve import sift
from slowwave.knowledge.statements.statement import Statement

__all__ = ["Statement", "statements", "statements_of_each"]

_FEW = 300  # for so few messages, building the sieve costs more than it saves


def statements(text: str, said_at: datetime) -> list[Statement]:
    """`said_at` is in the speaker's zone: "yesterday" is counted from it."""
    return statements_of_each([text], [said_at])[0]


def statements_of_each(texts: Sequence[str], times: Sequence[datetime]) -> list[list[Statement]]:
    plains = [own_words(fold(text)) for text in texts]
    hopes = sift(plains) if len(texts) > _FEW else [(True, True)] * len(texts)
    return [
        _read(text, plain, said_at, *hope) if any(hope) else []
        for text, plain, said_at, hope in zip(texts, plains, times, hopes, strict=True)
    ]


def _read(text: str, plain: str, said_at: datetime, facts: bool, instructions: bool) -> list[Statement]:
    found: dict[tuple[str, ...], Statement] = {}
    lists = listed_rules(plain) if instructions else []
    for sentence in sentences(text, plain):
        for statement in facts_in(sentence, said_at) if facts else ():
            found.pop(statement.identity, None)  # said twice, it counts where it was said last
            found[statement.identity] = statement
        announced = any(sentence.offset in places for places in lists)
        for statement in instructions_in(sentence, announced) if instructions else ():
            found.setdefault(statement.identity, statement)
    return list(found.values())
