"""Summaries of weeks and months, and lessons."""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind


class Coverage(Body):
    """A summary's period, and the last event that had arrived when it was written."""

    until: str
    last_event: int

    @property
    def from_(self) -> str:
        return str(self.as_dict()["from"])


class Summary(Body):
    """A week's digest or a month's essential. Its key is the period."""

    KIND = Kind("digest", "summary", "summaries", derived=True, search_weight=0.8, news=70, dispensable=True)

    tier: Literal["week", "month"]
    covers: dict[str, Any] = {}
    method: str = "extractive"
    edition: int = 1  # of the way in which a week is summarised
    sessions: int = 0  # coding sessions, which are told by their work
    countable: int = 0  # the most routine entries that it may count
    tally: dict[str, Any] = {}  # of an extract: what was read
    judge: str = ""
    checks: list[str] = []  # of a judge's: "sources", the mechanical one, and "support", a teacher's second call
    characters: int = 0  # of the evidence that its judge had

    @property
    def coverage(self) -> Coverage:
        return Coverage.over(self.covers)


class SummaryRefusal(Body):
    """A teacher's summary was refused, so it is not paid again until the period changes."""

    KIND = Kind("summary_refusal", derived=True)


class JudgedLine(Body):
    """A line of a judge's answer. It is proposed only when it has a fault, so that the gate records the refusal."""

    KIND = Kind("judged_line", derived=True, dispensable=True)

    fault: str | None = None


class Lesson(Body):
    """One version of a lesson. The version that says it has lapsed has no text and an empty body."""

    KIND = Kind("lesson", "lesson", derived=True, search_weight=1.15, news=50)

    roots: int = 0
    reasons: list[str] = []
    weight: float = 0.0
    negative: bool = False
    vouched: bool = False
    outside: bool = False
    first_seen: str = ""
    last_seen: str = ""


class Nomination(Body):
    """One sighting of a lesson, in one entry. Its key is the lesson's."""

    KIND = Kind("nomination", "nomination", derived=True, dispensable=True)

    wording: str
    reason: str
    merit: float
    negative: bool
    root: str  # stands for its conversation
    vouched: bool  # its words are the owner's, or those of a principal with maintain
    outside: bool  # its words come from a tool or a web page


class LessonDecision(Body):
    """A decision as the cycle keeps it: about the key, so that it outlasts the erasure of any version.

    The review of a lesson can be read as one too.
    """

    KIND = Kind("lesson_decision", derived=True)

    decision: str
    judge: str
    wording: str | None = None


class TroubleList(Body):
    """The entries of a batch that tell of trouble, by number. Its times, `from` and `until`, are in microseconds."""

    KIND = Kind("trouble_list", derived=True)

    grave: list[int]
    slight: list[int]
    until: int


class Edit(Body):
    """The body of a message or note that came from an edit to exported Markdown."""

    edit: str
    file: str
    permanent: bool = False  # it was written under the permanent lessons
