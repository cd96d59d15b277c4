"""What `think` returns."""

from itertools import groupby

from slowwave.awareness.frames import Frame
from slowwave.awareness.questions import Question
from slowwave.model.report import Report, section


class Thought(Report):
    frames: list[Frame]
    questions: list[Question]
    wants_sleep: bool

    def __str__(self) -> str:
        runs = [(line, len(list(same))) for line, same in groupby(map(str, self.frames))]
        lines = [line + (f" ({count:,} frames)" if count > 1 else "") for line, count in runs]
        lines += section("Open questions", list(map(str, self.questions)), most=20) or ["", "No question is open."]
        if any(question.route == "person" for question in self.questions):
            lines += ["", "Answer or dismiss yours with: slowwave review"]
        if self.wants_sleep:
            lines += ["", "Enough has gathered for a cycle: slowwave sleep"]
        return "\n".join(lines).strip()
