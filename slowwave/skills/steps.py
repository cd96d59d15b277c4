"""Skills are proposed, tried and judged."""

from collections import Counter

from slowwave.cycle import Cycle, Step, step
from slowwave.model.item import Item
from slowwave.model.kinds.skills import Move, Revision
from slowwave.model.trials import Verdict
from slowwave.queue.tasks import new_task
from slowwave.skills import records
from slowwave.skills.compiler import Compiler, lapses
from slowwave.skills.judge import rulings
from slowwave.skills.procedures.descriptions import METHOD
from slowwave.skills.revisions import declared_revisions
from slowwave.teachers import chat_teacher
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_EXPERIENCES = 2000  # in one batch; each brings its tool calls along


@step(rederives=True)
def record_declared(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Make a revision of each declared skill whose behaviour is new."""
    batch = snapshot.pending("declared_skills", ("skill",))
    revisions = declared_revisions(snapshot, batch.items)
    return Changes().derive(revisions).processed(batch).count(declared=len(revisions))


@step()
def retire_outdated(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(f"skills_reconsidered_{METHOD}", ("revision", "insight"), derived=True)
    return Changes().derive(lapses(snapshot, batch.items)).processed(batch)


@step(rederives=True)
def propose_skills(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Look for procedures in each family that has new experiences, or whose skill has just left its trial."""
    batch = snapshot.pending(
        f"compiled_experiences_{METHOD}", ("experience",), limit=min(_EXPERIENCES, snapshot.policy.budget.rows)
    )
    moves = snapshot.pending("compiled_moves", ("move",), derived=True)
    families = Counter(experience.key for experience in batch.items)
    ended = {move.key for move in moves.items if Move.of(move).from_ == "trialed"}
    for revision in map(Revision.of, records.revisions(snapshot)) if ended else ():
        if revision.digest in ended and revision.mined:
            families[revision.mined.given] += 0
    changes = Changes().processed(batch).processed(moves)
    if not families:
        return changes
    settings = cycle.settings.compile
    name = cycle.teacher(settings.teacher)
    compiler = Compiler(snapshot, chat_teacher(snapshot, cycle.settings, name, max_tokens=settings.max_tokens))
    for family, new in families.items():
        compiler.compile(family, batch.items[-1].seq if batch.more else snapshot.last_seq, new)
    if compiler.teacher_failed:
        changes.warnings.append("The teacher gave no usable reply, so skills keep their plain wording.")
    changes.derive([*compiler.revisions, *compiler.insights])
    return changes.count(experiences=len(batch.items), proposed=len(compiler.revisions))


@step(in_backfill=False)
def judge_trials(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Open the trials that have a baseline, decide those at their quota, and monitor what was adopted."""
    changes = Changes()
    for ruling in rulings(snapshot):
        if not snapshot.fetch([ruling.id], any_time=True):
            changes.derive(ruling.items(snapshot), unit=ruling.id).count(**{f"verdicts_{ruling.verdict.result}": 1})
            if ruling.verdict.result == "demote":
                changes.derive([_second_look(snapshot, ruling.verdict)], unit=ruling.id)
    return changes


def _second_look(snapshot: Snapshot, demotion: Verdict) -> Item:
    """Something that worked has stopped working, and the cause may lie outside the skill."""
    revision = next(each for each in records.revisions(snapshot) if Revision.of(each).digest == demotion.revision)
    text = f'The skill "{revision.key}" fell back and was revoked. Revise it, or ask for a re-trial.'
    return new_task(snapshot, "review_skill", revision.id, text, trial=demotion.trial)


# Judging runs twice, as one move can make another due: a withdrawal its re-trial, an adoption its first monitoring.
STEPS: tuple[Step, ...] = (record_declared, retire_outdated, propose_skills, judge_trials, judge_trials)
