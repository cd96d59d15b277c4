"""Finds what a person states or instructs in a message, with no model. Precision comes first."""

from datetime import datetime

from slowwave.rules.statements.facts import fact_cues, facts_in
from slowwave.rules.statements.instructions import instruction_cues, instructions_in
from slowwave.rules.statements.prose import fold, own_words, sentences
from slowwave.rules.statements.statement import Statement

__all__ = ["Statement", "statements"]


def statements(text: str, said_at: datetime) -> list[Statement]:
    """`said_at` is in the speaker's zone: "yesterday" is counted from it."""
    folded = fold(text)
    if not any(fact_cues(folded)) and not any(instruction_cues(folded)):
        return []
    plain = own_words(folded)
    found: dict[tuple[str, ...], Statement] = {}
    for sentence in sentences(text, plain, (cue.start() for cue in fact_cues(plain))):
        for statement in facts_in(sentence, said_at):
            found.pop(statement.identity, None)  # said twice, it counts where it was said last
            found[statement.identity] = statement
    for sentence in sentences(text, plain, (cue.end() - 1 for cue in instruction_cues(plain))):
        for statement in instructions_in(sentence):
            found.setdefault(statement.identity, statement)
    return list(found.values())
