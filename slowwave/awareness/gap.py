"""Something that the memory lacks, before it is filed as a question."""

from dataclasses import dataclass

CITED = 5  # cases, of a gap that has many


@dataclass(frozen=True)
class Gap:
    kind: str
    key: str  # the same gap always has the same key, so it is asked about once
    text: str
    stake: float  # what an answer is worth, from 0 to 1
    inputs: tuple[str, ...] = ()
    topic: str = "general"
    private: bool = False  # only the person can know
    for_a_teacher: bool = False  # it is not worth the person's time
    tool: str | None = None
    project: str = ""
    signature: str = ""  # of the error that it is about


def stake_of(times: int) -> float:
    """For a trouble that has cost so many calls or sessions."""
    return 0.9 * times / (times + 2)
