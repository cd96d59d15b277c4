"""Finds what a person states or instructs in a message, with no language model. Precision comes first."""

from datetime import datetime
from typing import Literal

from slowwave.knowledge.statements.instructions import instructions_in
from slowwave.knowledge.statements.predicates import claims_in
from slowwave.knowledge.statements.prose import read
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.tellings import is_settled, tellings_in

__all__ = ["Setting", "Statement", "statements"]

# Where the words were said. At work on a project, most of what a person tells is about the task in hand.
Setting = Literal["chat", "work", "refusal", "note"]
_FEW = 3  # sentences


def statements(text: str, said_at: datetime, setting: Setting = "chat") -> list[Statement]:
    """`said_at` is in the speaker's zone: "yesterday" is counted from it."""
    plain, said = read(text, setting == "note")
    found: dict[tuple[str, ...], Statement] = {}
    for statement in (each for sentence in said for each in claims_in(sentence, said_at, at_work=setting != "chat")):
        found.pop(statement.identity, None)  # said twice, it counts where it was said last
        found[statement.identity] = statement
    claims = [each for each in found.values() if each.kind == "claim"]
    rules = list(instructions_in(text, plain, said, refusing=setting == "refusal"))
    nominated = {rule.identity for rule in rules if rule.grounds != "request"}  # "... Add this to CLAUDE.md."
    rules = [rule for rule in rules if rule.grounds != "request" or rule.identity not in nominated]
    told = [
        sentence for sentence in said if not any(rule.quote == sentence.text and not rule.grounds for rule in rules)
    ]
    if setting in ("work", "refusal"):
        claimed = {claim.quote for claim in claims}
        told = [each for each in told if each.text in claimed or (len(said) <= _FEW and is_settled(each))]
    for statement in (*rules, *tellings_in(text, told, said_at, claims=claims, chatting=setting == "chat")):
        found.setdefault(statement.identity, statement)
    return list(found.values())
