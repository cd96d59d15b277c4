"""The nine axes. Their strengths set the order: surprise and risk, input, the body's needs, duties, then curiosity."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from slowwave.awareness.body import Body
from slowwave.awareness.frames import REST, Change, Signal, Urge
from slowwave.awareness.imagination import ImaginedStep
from slowwave.awareness.percepts import Percept
from slowwave.awareness.questions import Question
from slowwave.model.policy.awareness import Awareness as Limits

_REPEAT = 0.05  # the novelty below which a text says nothing new


@dataclass(frozen=True, slots=True)
class Moment:
    """All that an axis may look at."""

    body: Body
    limits: Limits
    percepts: Sequence[Percept] = ()  # oldest first
    intention: ImaginedStep | None = None  # the action that the agent means to take, with what the model expects of it
    changes: Sequence[Change] = ()  # from tools' results that no frame has taken in yet
    questions: Sequence[Question] = ()  # that can be pursued now, most valuable first
    thought: str | None = None  # the question that it last put to itself
    overdue: Sequence[str] = ()  # commitments not brought up in the last day
    may_ask_for_sleep: bool = True


# An axis reads the moment and urges something, or stays silent.
Axis = Callable[[Moment], Signal | None]


def _attend(percept: Percept | None, strength: float) -> Signal | None:
    if percept is None:
        return None
    content = (percept.novelty, float(percept.is_question), float(percept.is_urgent))
    return Signal(strength, Urge("respond", "attend", percept.id), content)


def vision(moment: Moment) -> Signal | None:
    return _attend(next((each for each in moment.percepts if each.is_image), None), 0.72)


def heard(moment: Moment) -> Signal | None:
    """Takes what is said in the order in which it came."""
    return _attend(next((each for each in moment.percepts if not each.is_image), None), 0.75)


def meaning(moment: Moment) -> Signal | None:
    """Lets what is urgent jump the queue, lets what is new pass a repeat, and backs a question over an image."""
    texts = [each for each in moment.percepts if each.media is None]
    if urgent := next((each for each in texts if each.is_urgent), None):
        return _attend(urgent, 1)
    if texts and texts[0].novelty < _REPEAT and not texts[0].is_question:
        new = next((each for each in texts if each.novelty >= _REPEAT), None)
        return _attend(new, 0.8) or _attend(texts[0], 0.02)
    return _attend(texts[0], 0.04 if texts[0].is_question else 0.02) if texts else None


def intended_action(moment: Moment) -> Signal | None:
    step = moment.intention
    return Signal(0.8, Urge("respond", "proceed", step.step), (step.expected or 0,)) if step else None


def hypotheses(moment: Moment) -> Signal | None:
    """Objects to an action that it expects to fail, and backs one that it expects to work."""
    if (step := moment.intention) is None or step.failure is None:
        return None
    if step.risky:
        return Signal(0.85 + 0.1 * step.failure, Urge("think", "reconsider", step.step), (step.failure,))
    return Signal(0.1 * (1 - step.failure), Urge("respond", "proceed", step.step), (step.failure,))


def self_change(moment: Moment) -> Signal | None:
    change = max(moment.changes, key=lambda change: change.error, default=None)
    if change is None or change.error < moment.limits.surprise_above:
        return None
    return Signal(
        0.7 + 0.1 * change.error, Urge("think", "wonder", change.about), (change.error, moment.body.success_rate)
    )


def body(moment: Moment) -> Signal | None:
    felt = (moment.body.cpu, moment.body.memory, moment.body.budget_spent)
    if moment.body.strains(moment.limits.rest_above):
        return Signal(0.68, REST, felt)
    return Signal(0.5, REST, felt) if moment.body.budget_spent >= 1 else None


def drives(moment: Moment) -> Signal | None:
    """The strongest of homeostasis, goals and curiosity. Being wrong lately makes it more curious."""
    needs = (moment.body.backlog, moment.body.overdue, moment.body.prediction_error)
    if moment.body.backlog >= 1 and moment.may_ask_for_sleep:
        return Signal(0.6, Urge("rest", "sleep"), needs)
    if moment.overdue:
        return Signal(0.55, Urge("think", "remind", moment.overdue[0]), needs)
    if moment.questions:
        question = moment.questions[0]
        curiosity = 0.02 + 0.12 * question.value + 0.06 * moment.body.prediction_error
        return Signal(curiosity, Urge("think", "inquire", question.id), needs)
    return None


def inner_speech(moment: Moment) -> Signal | None:
    """Keeps to the train of thought: a question just raised comes before the backlog."""
    if raised := next((question for question in moment.questions if question.id == moment.thought), None):
        return Signal(0.25, Urge("think", "inquire", raised.id), (raised.value,))
    return None


AXES: Mapping[str, Axis] = {
    "V": vision,
    "T": meaning,
    "A": intended_action,
    "B": body,
    "R": drives,
    "S": self_change,
    "L_ext": heard,
    "L_int": inner_speech,
    "M": hypotheses,
}
