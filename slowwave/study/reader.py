"""One cycle's reading: asks about each part of a conversation, checks the notes, and gathers what is to be stored."""

from slowwave.model.item import fingerprint
from slowwave.model.kinds.teachers import Reading
from slowwave.model.settings.consolidate import Consolidate
from slowwave.study.backlog import Unread, lines_of, reading
from slowwave.study.known import Known
from slowwave.study.notes import Notes
from slowwave.study.prompts import instructions, prompt
from slowwave.study.proposals import Proposal
from slowwave.study.taking import take_notes
from slowwave.study.transcripts import Part, parts
from slowwave.teachers import Teacher, TeacherError
from slowwave.teachers.failures import failed
from slowwave.teachers.support import Case, objections
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

WORK = "reading conversations"
# Of a case for the second opinion. A handoff says what is left, which no few turns can prove.
_OPENINGS = {"rule": "Standing rule: ", "handoff": "(It may call undone whatever the sources do not show done.) "}
_MOST_HALVINGS = 3


class Reader:
    def __init__(self, snapshot: Snapshot, teacher: Teacher, settings: Consolidate):
        self.snapshot, self.teacher, self.settings = snapshot, teacher, settings
        self.name = fingerprint(teacher.settings.model_dump(), settings.batch_characters)[:12]
        self.changes = Changes()
        self.known: Known | None = None
        self.stopped = False  # the teacher is down, lost or out of budget
        self.failures_in_a_row = 0
        self.recorded = (0, 0)  # tokens sent and received

    def read(self, conversation: Unread) -> bool:
        """Whether all of it was read."""
        lines = lines_of(self.snapshot, conversation)
        unshown = set(conversation.events) - {turn.item.seq for turn, _ in lines}
        self._record(conversation.name, sorted(unshown), read=True)
        pieces = parts(lines, self.settings.batch_characters)
        results = [not self.stopped and self._read_part(conversation.name, part) for part in pieces]
        return all(results)

    def _read_part(self, name: str, part: Part, halvings: int = 0) -> bool:
        events = [turn.item.seq for turn, _ in part]
        try:
            self._take_notes(part)
        except TeacherError as error:
            over_budget = error.status == "spent" and not self.teacher.sent  # no later cycle would have more
            if (error.status == "truncated" or over_budget) and len(part) > 1 and halvings < _MOST_HALVINGS:
                halves = (part[: len(part) // 2], part[len(part) // 2 :])
                results = [not self.stopped and self._read_part(name, half, halvings + 1) for half in halves]
                return all(results)
            self._note_failure(name, part, error)
            return False
        self.failures_in_a_row = 0
        self._record(name, events, read=True)
        return True

    def _note_failure(self, name: str, part: Part, error: TeacherError) -> None:
        self.failures_in_a_row += 1
        self.stopped = error.status == "spent" or self.failures_in_a_row >= self.settings.max_failures
        if (warning := f"{error} Its part stays pending.") not in self.changes.warnings:
            self.changes.warnings.append(warning)
        if error.status != "spent":
            self.changes.derive([failed(self.snapshot, WORK, error, [turn.item.id for turn, _ in part])])
            self.changes.count(teacher_failed=1)
            self._record(name, [turn.item.seq for turn, _ in part], read=False, unanswered=error.status == "failed")

    def _record(self, name: str, events: list[int], *, read: bool, unanswered: bool = False) -> None:
        """With the tokens that were used since the last record."""
        if not events:
            return
        body = Reading(events=events, read=read, reader=self.name, unanswered=unanswered)
        body.sent, body.received = self.teacher.sent - self.recorded[0], self.teacher.received - self.recorded[1]
        self.recorded = self.teacher.sent, self.teacher.received
        self.changes.derive([reading(name, body, self.snapshot.clock)])

    def _take_notes(self, part: Part) -> None:
        policy = self.snapshot.policy
        known = self.known = self.known or Known(self.snapshot)
        reply = self.teacher.ask(prompt(part, known, policy), system=instructions(policy), schema=Notes)
        take_notes(reply.parsed.notes, [turn for turn, _ in part], known, self._check_support, self.changes)

    def _check_support(self, sound: list[Proposal]) -> None:
        doubted = [each for each in sound if _needs_a_second_opinion(each)]
        cases = [Case(_OPENINGS.get(each.sort, "") + each.text, each.sources) for each in doubted]
        for proposal, objection in zip(
            doubted, objections(self.teacher, cases, self.snapshot.policy.zone), strict=True
        ):
            proposal.objection = objection


def _needs_a_second_opinion(proposal: Proposal) -> bool:
    """Plain facts are most of the notes and overturn nothing, so they are spared the cost."""
    plain = proposal.sort == "fact" and proposal.op in ("add", "confirm", "reword")
    return not plain and proposal.op != "reject"
