"""A configured teacher judges the periods that are due. What it writes is checked like anyone's."""

import time
from dataclasses import replace

from slowwave.distill.candidates import candidates_of
from slowwave.distill.due import periods_due
from slowwave.distill.judgements import Judgement, RefusedError, read_judgement
from slowwave.distill.summaries import keys_ahead, latest_summary
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.distill import SummaryRefusal
from slowwave.model.periods import Tier
from slowwave.model.settings import Settings
from slowwave.teachers import Teacher, TeacherError, chat_teacher
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_SYSTEM = "You distil an agent's memory. Reply with the Markdown that is asked for, and nothing else."


def judge_due(snapshot: Snapshot, settings: Settings, tier: Tier, deadline: float) -> Changes:
    """The newest periods first. Weeks have four fifths of the budget."""
    changes, wanted = Changes(), settings.distill
    tokens = wanted.max_tokens * 4 // 5 if tier == "week" else wanted.max_tokens // 5
    try:
        teacher = chat_teacher(snapshot, settings, wanted.teacher, max_tokens=tokens, purpose="distill")
    except BadInputError as error:
        changes.warnings.append(f"No period was judged: {error}")
        return changes
    due, ahead, asked = periods_due(snapshot), keys_ahead(snapshot, "digest"), 0
    for period in reversed(due.weeks if tier == "week" else due.months):
        if teacher is None or asked == wanted.periods or time.monotonic() > deadline:
            break
        current = latest_summary(snapshot, period)
        refusal = make_id("refusal", current and current.id, teacher.name, teacher.settings.model)
        if current is None or period in ahead or snapshot.fetch([refusal]):
            continue
        asked += 1
        try:
            judgement = _ask(snapshot, teacher, period)
        except BadInputError:  # nothing in it to judge
            continue
        except RefusedError:
            changes.derive(
                [Item(id=refusal, kind=SummaryRefusal.KIND.name, occurred_at=snapshot.clock, target=current.id)]
            )
            changes.warnings.append(f"The teacher's summary of {period} was refused twice; the period stays due.")
        except TeacherError as error:
            changes.warnings.append(f"The teacher did not judge {period} ({error.status}); the period stays due.")
            break
        else:
            made = _within_authority(judgement).items(snapshot, f"teacher:{teacher.name}")
            changes.derive(made, unit=period).count(judged=1)
    return changes


def _ask(snapshot: Snapshot, teacher: Teacher, period: str) -> Judgement:
    """Asks, and once more with the reasons if the answer is refused."""
    offered, judge = candidates_of(snapshot, period), f"teacher:{teacher.name}"
    answer = teacher.ask(offered.document(), system=_SYSTEM).text
    try:
        return read_judgement(snapshot, period, answer, judge)
    except RefusedError as refused:
        again = f"{offered.document()}\n\n# Your answer\n\n{answer}\n\n{refused}\n\nWrite it again, mended."
        return read_judgement(snapshot, period, teacher.ask(again, system=_SYSTEM).text, judge)


def _within_authority(judgement: Judgement) -> Judgement:
    """A teacher decides only open nominations, and makes permanent only what the owner or a maintainer said."""
    allowed = {
        key: (lesson, decision)
        for key, (lesson, decision) in judgement.decided.items()
        if lesson.status == "nominated" and (lesson.vouched or decision == "reject")
    }
    return replace(judgement, decided=allowed)
