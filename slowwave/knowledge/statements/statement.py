from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import Literal

from slowwave.text.names import name_key

# Why a rule is only nominated; empty for a sure one. A "request" is not even that until it has been repeated.
Grounds = Literal["", "pasted", "unsure", "correction", "refusal", "remember", "request"]


@dataclass(frozen=True, slots=True)
class Since:
    """It began at some time from `earliest` to `latest`. Words such as "recently" give neither."""

    words: str
    earliest: datetime | None = None
    latest: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    kind: Literal["claim", "constraint", "insight", "fact"]
    quote: str  # the exact words
    offset: int  # where it stands in the text
    value: str  # a claim's value, or the wording of a rule, an insight or a fact
    predicate: str = ""
    subject: str | None = None  # None for the speaker
    denied: bool = False
    since: Since | None = None
    until: datetime | None = None
    implied: bool = False  # it only ends what it contradicts: who hates a thing no longer likes it
    sole: bool = False  # it ends the speaker's other values, though the predicate may hold many
    correction: bool = False
    everywhere: bool = False  # a rule for all projects
    vague: bool = False  # a fact that may be chatter, or that leans on its conversation
    alone: float = 1.0  # the odds that a fact is understood without the words before it
    worth: float = inf  # how much a fact tells; some are kept whatever their doubts
    lead: str | None = None  # the id of an earlier message that a fact quotes
    grounds: Grounds = ""

    @property
    def identity(self) -> tuple[str, ...]:
        return self.kind, name_key(self.subject or ""), self.predicate, name_key(self.value), str(self.denied)
