"""A configured teacher reads the finished conversations, the newest first, within the cycle's budget."""

import time

from slowwave.cycle import Cycle, Step, step
from slowwave.playbook.steps import read_sessions, write_playbook
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def _has_teacher(snapshot: Snapshot, cycle: Cycle) -> bool:
    return cycle.settings.consolidate.teacher is not None and snapshot.policy.enabled.teachers


# The teacher is shown the playbook's entries, so with a teacher they are brought up to date a stage early.
@step("teacher")
def read_sessions_early(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return read_sessions(snapshot, cycle) if _has_teacher(snapshot, cycle) else Changes()


@step("teacher")
def write_playbook_early(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return write_playbook(snapshot, cycle) if _has_teacher(snapshot, cycle) else Changes()


@step("teacher")
def consult_teacher(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """If the teacher fails, what was found without it stands, and its own part waits for a later cycle."""
    if not _has_teacher(snapshot, cycle):
        return Changes()
    from slowwave.study.backlog import unread
    from slowwave.study.reader import WORK, Reader
    from slowwave.teachers import chat_teacher
    from slowwave.teachers.failures import succeeded

    settings = cycle.settings.consolidate
    if not (teacher := chat_teacher(snapshot, cycle.settings, settings.teacher, max_tokens=settings.max_tokens)):
        return Changes()
    reader, left = Reader(snapshot, teacher, settings), 0
    for conversation in unread(snapshot, reader.name):
        if reader.stopped or not reader.read(conversation):
            left += 1
        reader.stopped |= time.monotonic() > cycle.deadline
    changes = reader.changes
    if changes.figures["teacher_read"] and not changes.figures["teacher_failed"]:
        changes.derive(succeeded(snapshot, WORK))
    changes.unfinished = bool(left)
    return changes.count(teacher_pending=left, teacher_tokens=settings.max_tokens - teacher.budget.tokens)


STEPS: tuple[Step, ...] = (read_sessions_early, write_playbook_early, consult_teacher)
