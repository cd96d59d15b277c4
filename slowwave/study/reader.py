"""One cycle's reading: asks about each part of a conversation, checks the notes, and gathers what is to be stored."""

from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.playbook.turns import Turn
from slowwave.study.backlog import Unread, lines_of, reading
from slowwave.study.checks import fault_of
from slowwave.study.effects import effects
from slowwave.study.known import Known
from slowwave.study.notes import Notes
from slowwave.study.prompts import instructions, prompt
from slowwave.study.proposals import Proposal, proposals
from slowwave.study.transcripts import parts
from slowwave.teachers import Teacher, TeacherError
from slowwave.teachers.failures import failed
from slowwave.teachers.support import Case, objections
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

WORK = "reading conversations"
# These steer an agent without being asked for, so they get a second opinion. Each has the words that open its case.
_DOUBTED = {"rule": "Standing rule: ", "lesson": "", "claim": ""}
_MOST_HALVINGS = 3
_FAILURES_IN_A_ROW = 3

Part = list[tuple[Turn, str]]


class Reader:
    def __init__(self, snapshot: Snapshot, teacher: Teacher, room: int):
        self.snapshot, self.teacher, self.room = snapshot, teacher, room
        self.name = fingerprint(teacher.settings.model_dump(), room)[:12]
        self.changes = Changes()
        self.known: Known | None = None
        self.stopped = False  # the teacher is down, lost or out of budget
        self.failures_in_a_row = 0

    def read(self, conversation: Unread) -> bool:
        """Whether all of it was read."""
        lines = lines_of(self.snapshot, conversation)
        unshown = set(conversation.events) - {turn.item.seq for turn, _ in lines}
        self._record(conversation.name, sorted(unshown), read=True)
        results = [not self.stopped and self._read_part(conversation.name, part) for part in parts(lines, self.room)]
        return all(results)

    def _read_part(self, name: str, part: Part, halvings: int = 0) -> bool:
        events = [turn.item.seq for turn, _ in part]
        try:
            self._take_notes(part)
        except TeacherError as error:
            if error.status == "truncated" and len(part) > 1 and halvings < _MOST_HALVINGS:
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
        self.stopped = error.status == "spent" or self.failures_in_a_row >= _FAILURES_IN_A_ROW
        if (warning := f"{error} Its part stays pending.") not in self.changes.warnings:
            self.changes.warnings.append(warning)
        if error.status != "spent":
            self.changes.derive([failed(self.snapshot, WORK, error, [turn.item.id for turn, _ in part])])
            self.changes.count(teacher_failed=1)
        if error.status not in ("spent", "failed"):
            self._record(name, [turn.item.seq for turn, _ in part], read=False)

    def _record(self, name: str, events: list[int], *, read: bool) -> None:
        if events:
            self.changes.derive([reading(name, events, self.name, self.snapshot.clock, read=read)])

    def _take_notes(self, part: Part) -> None:
        snapshot, policy = self.snapshot, self.snapshot.policy
        known = self.known = self.known or Known(snapshot)
        reply = self.teacher.ask(prompt(part, known, policy), system=instructions(policy), schema=Notes)
        turns = [turn for turn, _ in part]
        proposed = [each for note in reply.parsed.notes for each in proposals(snapshot, note, turns, known)]
        sound = [each for each in proposed if self._is_sound(each)]
        doubted = [each for each in sound if _needs_a_second_opinion(each)]
        cases = [Case(_DOUBTED[each.sort] + each.text, each.sources) for each in doubted]
        for proposal, objection in zip(doubted, objections(self.teacher, cases, policy.zone), strict=True):
            proposal.objection = objection
        successors: dict[str, Item] = {}  # of what was reworded, which later notes still know by its old label
        for proposal in sorted(proposed, key=lambda each: each.op != "reword"):
            note, passed = proposal.as_item(), proposal in sound and not proposal.objection
            if proposal.target and proposal.op != "reject":
                proposal.target = successors.get(proposal.target.id, proposal.target)
            made = effects(snapshot, proposal, known) if passed else []
            if proposal.target and proposal.op == "reword" and len(made) > 1:
                successors[proposal.target.id] = made[1]
            known.add(made)
            self.changes.derive([note, *made], unit=note.id)
            self.changes.figures["teacher_proposed" if passed else "teacher_set_aside"] += 1
        self.changes.count(teacher_read=len(part))

    def _is_sound(self, proposal: Proposal) -> bool:
        note = TeacherNote.of(proposal.as_item())
        return not fault_of(proposal.text, note, proposal.sources, self.snapshot.policy.zone)


def _needs_a_second_opinion(proposal: Proposal) -> bool:
    return proposal.sort in _DOUBTED and proposal.op != "reject"
