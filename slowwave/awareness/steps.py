"""The awareness core replays what happened."""

from slowwave.awareness import answers, biography, questions, replay, trying
from slowwave.cycle import Cycle, Step, step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step(rederives=True)
def learn_world(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Learn the world model from the latest experiences, and mark the results that surprised it."""
    return replay.learn_world(snapshot)


@step(rederives=True)
def settle_questions(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Make people's answers recallable, and close the questions whose gaps have closed."""
    batch = snapshot.pending("answers", ["review"])
    told, moot = answers.told(snapshot, batch.items), questions.closures(snapshot, questions.unanswered(snapshot))
    changes = Changes().derive([*told, *moot]).processed(batch)
    return changes.count(questions_closed=len(told) + len(moot)) if told or moot else changes


@step(rederives=True)
def judge_suggestions(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Confirm or withdraw the suggested fixes that sessions have tried."""
    return trying.judge_suggestions(snapshot)


@step(rederives=True)
def refresh_self(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Retell the agent's story if anything has happened."""
    return biography.refresh_self(snapshot)


STEPS: tuple[Step, ...] = (learn_world, judge_suggestions, settle_questions, refresh_self)
