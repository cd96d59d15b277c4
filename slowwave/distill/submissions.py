"""A summary that a person or an agent hands in, checked line by line."""

from slowwave.distill.judgements import RefusedError, lines_of, read_judgement
from slowwave.distill.support import unsupported
from slowwave.model.settings import Settings
from slowwave.teachers import TeacherError, chat_teacher
from slowwave.text.citations import cited
from slowwave.warehouse.snapshot import Snapshot


class Submission:
    def __init__(self, period: str, text: str, drop_faulty: bool):
        self.period, self.lines, self.drop_faulty = period, lines_of(text), drop_faulty
        self.faults: list[tuple[str, str]] = []  # each with its line, if it has one
        self.reasons: list[str] = []

    def check(self, snapshot: Snapshot, settings: Settings) -> bool:
        """Whether a teacher verified what is left. Raises RefusedError if it cannot be stored."""
        self._check_sources(snapshot)
        if not (teacher := chat_teacher(snapshot, settings, settings.distill.teacher, purpose="distill")):
            return False
        try:
            faults = unsupported(snapshot, teacher, dict(enumerate(self.lines, 1)))
        except TeacherError:
            return False
        if faults:
            self._drop(RefusedError(self.period, [f"line {n} {fault}" for n, fault in faults.items()], faults))
            self._check_sources(snapshot)
        return True

    def _check_sources(self, snapshot: Snapshot) -> None:
        while True:  # a heading can lose its grounds with a line that is dropped
            try:
                read_judgement(snapshot, self.period, "\n".join(self.lines), "")
                return
            except RefusedError as refused:
                self._drop(refused)

    def _drop(self, refused: RefusedError) -> None:
        faulty = [(self.lines[number - 1], fault) for number, fault in refused.lines.items()]
        self.faults += faulty or [("", refused.reasons[0])]
        self.reasons += refused.reasons
        rest = ["" if number in refused.lines else line for number, line in enumerate(self.lines, 1)]
        if not self.drop_faulty or rest == self.lines or not cited("\n".join(rest)):
            raise RefusedError(self.period, self.reasons, refused.lines)
        self.lines = rest
