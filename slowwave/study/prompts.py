"""The request for one part of a conversation."""

from collections.abc import Sequence

from slowwave.model.policy import Policy
from slowwave.playbook.turns import Turn
from slowwave.study.known import Known
from slowwave.study.notes import INSTRUCTIONS
from slowwave.study.transcripts import written

_PREDICATES = ("works_as", "likes", "dislikes", "prefers", "uses", "allergic_to", "owns")


def instructions(policy: Policy) -> str:
    return INSTRUCTIONS.format(predicates=", ".join(dict.fromkeys([*policy.beliefs.one_value, *_PREDICATES])))


def prompt(part: Sequence[tuple[Turn, str]], known: Known, policy: Policy) -> str:
    evidence = [turn.item for turn, _ in part]
    return f"# Known\n{known.written(evidence, policy.zone)}\n\n# Conversation\n{written(part, policy.zone)}"
