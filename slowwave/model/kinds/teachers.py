"""What teachers were asked, and how well they did. The key of each is the teacher."""

from slowwave.model.kinds.kind import Body, Kind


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
