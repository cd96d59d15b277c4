"""What is believed, what withdraws it, and the marks that keep it quick to look up."""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind


class Extracted(Body):
    """What a statement has when a cycle found it in someone's words, and lacks when it was declared."""

    quote: str | None = None
    offset: int = 0  # of the quote in its evidence
    writer: str | None = None  # the principal that stored that evidence
    correction: bool = False


class Claim(Extracted):
    """Its key is that of its subject."""

    KIND = Kind("claim", "belief", derived=True, search_weight=1.15, news=10)

    subject: str
    predicate: str
    value: str
    stance: Literal["support", "reject"]
    valid_from: str | None = None
    valid_until: str | None = None
    perhaps_from: str | None = None  # the earliest that a vague date allows
    when: str | None = None  # the speaker's words for that date
    ongoing: bool = False  # it still held when it was said
    sole: bool = False  # it ends its actor's other values, even where many are allowed
    only_ends: bool = False  # it ends what it contradicts, and asserts nothing


class Constraint(Extracted):
    KIND = Kind("constraint", "standing rule", derived=True, search_weight=1.0, news=20)

    positions: dict[str, str] | None = None  # its choice on each topic
    supported: bool = False  # a teacher worded it, and a second call found that its evidence supports it


class RuleReading(Body):
    """Says what a declared constraint is about. An extracted one carries that itself."""

    KIND = Kind("rule_reading", derived=True)

    positions: dict[str, str]


class Insight(Extracted):
    KIND = Kind("insight", "insight", derived=True, search_weight=1.1, news=40)

    trimmed: bool = False


class Retract(Body):
    KIND = Kind("retract")

    reason: str | None = None


class Merge(Body):
    """Its key is that of the source."""

    KIND = Kind("merge", derived=True)

    source: str
    target: str
    into: str  # the key of the target
    pair: str | None = None  # on one that a cycle made


class Unmerge(Body):
    KIND = Kind("unmerge")


class Review(Body):
    """A person's decision on its target."""

    KIND = Kind("review")

    decision: str
    note: str | None = None
    wording: str | None = None  # a lesson's new words


class Rival(Body):
    """Marks a claim that came into a slot where another actor had spoken. It may or may not be contested now."""

    KIND = Kind("rival", derived=True)

    subject: str
    predicate: str


class IndexEntry(Body):
    """Rests on a claim about the subject."""

    subject: str


class StrongKey(IndexEntry):
    """The subject has the strong key that is this item's key."""

    KIND = Kind("identity_key", derived=True)


class NameBlock(IndexEntry):
    """The subject's name falls in the block that is this item's key."""

    KIND = Kind("entity", derived=True)


class Recheck(Body):
    """Marks where the walk from a withdrawal has got to."""

    KIND = Kind("recheck", derived=True)

    item: str
    cause: str


class Covering(Body):
    """Any item, seen as one that may summarise a span of time."""

    covers: dict[str, Any] | None = None


class Untaught(Body):
    """An earlier release marked with this a message that its teacher had failed to read."""

    KIND = Kind("untaught", derived=True)


class RuleRequest(Body):
    """The owner asked for something that may be a habit. Its target is the nomination, if there is one."""

    KIND = Kind("rule_request", derived=True, dispensable=True)

    wording: str
    words: str  # its stems
    session: str
