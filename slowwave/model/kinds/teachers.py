"""What teachers were asked, and how well they did. The key of each is the teacher."""

from slowwave.model.kinds.kind import Body, Kind

# How the name begins of the folder in which a program teaches. A transcript from there holds our prompts.
TEACHERS_FOLDER = "slowwave-teacher-"


class TeacherCall(Body):
    KIND = Kind("teacher_call")

    tool: str
    purpose: str
    status: str
    tokens: int
    seconds: float
    cost: float


class Assessment(Body):
    """Its target is the call."""

    KIND = Kind("assessment", derived=True)

    topic: str
    template: str
    score: float
    by: str


class TeacherFailure(Body):
    """Why a teacher last failed at the work that is its key. One with no text says that it has since succeeded."""

    KIND = Kind("teacher_failure", derived=True, dispensable=True)


class Reading(Body):
    """A teacher was asked about part of a conversation."""

    KIND = Kind("reading", derived=True)

    events: list[int]  # by their place in the order of arrival
    read: bool  # false if the reply was of no use
    reader: str  # stands for the teacher's settings
    unanswered: bool = False  # there was no reply at all
    sent: int = 0  # tokens
    received: int = 0


class TeacherNote(Body):
    """A teacher's own words on the turn that is its first input. What follows from it faces the gate with it."""

    KIND = Kind("teacher_note", derived=True, dispensable=True)

    op: str
    sort: str
    words: str  # quoted from that turn
    misuse: str | None = None  # why the operation is not allowed
    objection: str | None = None  # why a second call found it unsupported
