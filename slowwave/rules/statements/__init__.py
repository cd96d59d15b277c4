"""Finds what a person states or instructs in a message, with no model. Precision comes first."""

from datetime import datetime

from slowwave.rules.statements.facts import facts_in, may_state_facts
from slowwave.rules.statements.instructions import instructions_in, may_instruct
from slowwave.rules.statements.prose import fold, sentences
from slowwave.rules.statements.statement import Statement

__all__ = ["Statement", "statements"]


def statements(text: str, said_at: datetime) -> list[Statement]:
    """`said_at` is in the speaker's zone: "yesterday" is counted from it."""
    folded = fold(text)
    stating, instructing = may_state_facts(folded), may_instruct(folded)
    if not stating and not instructing:
        return []
    found: dict[tuple[str, ...], Statement] = {}
    for sentence in sentences(text, folded):
        for statement in facts_in(sentence, said_at) if stating else ():
            found.pop(statement.identity, None)  # said twice, it counts where it was said last
            found[statement.identity] = statement
        for statement in instructions_in(sentence) if instructing else ():
            found.setdefault(statement.identity, statement)
    return list(found.values())
