"""`Awareness`: the loop that a program embeds."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from slowwave.awareness import gaps
from slowwave.awareness.activity import Doing, Outcome, checked_tool
from slowwave.awareness.answers import Answer
from slowwave.awareness.axes import AXES, Axis, Moment
from slowwave.awareness.body import Body, Machine, Sensors
from slowwave.awareness.command_model import CommandModel, command_model
from slowwave.awareness.errand import Errand
from slowwave.awareness.frames import Change, Frame, Urge, compete, vector_of
from slowwave.awareness.imagination import Imagined, foresee, roll_forward
from slowwave.awareness.inquiry import Inquired, Inquiry, checked_question
from slowwave.awareness.memory_answers import Asked
from slowwave.awareness.outlook import Outlook
from slowwave.awareness.percepts import Percept, Source, read_media
from slowwave.awareness.questions import Question, file_gaps, question_id
from slowwave.awareness.reading import Reading, read
from slowwave.awareness.replay import FAMILIAR, waking_body
from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER
from slowwave.model.report import one_line
from slowwave.model.times import now
from slowwave.readers.intake import take_in
from slowwave.recall.search import find
from slowwave.session import Session
from slowwave.teachers.panel import Given, Panel, Rule
from slowwave.warehouse.space import Space

PERIOD = 0.1  # seconds from one frame to the next
_MOST_WAITING = 1000
_LATELY = 20  # texts, against which the next is new or not
_OWN_ACTIONS = ("attend", "proceed", "reconsider", "wonder", "inquire", "remind", "sleep")
_SLOW_ACTIONS = ("attend", "inquire")  # they search memory, or call a teacher


class _Memory(Protocol):
    _session: Session


class Awareness:
    """A loop over one space: it takes input, notices what it does not know, and asks. Use it from one thread.

    `memory` is a `Memory`, or a home as `Memory` takes it. `teachers` adds functions or tools to those of the settings,
    and `rule` scores their answers. `axes` replaces the nine of `AXES`, and `sensors` the readings of the machine.
    `on_sleep` is called when enough has gathered for a cycle.
    """

    def __init__(
        self,
        memory: _Memory | Session | str | os.PathLike[str] | None = None,
        space: str | None = None,
        *,
        teachers: Mapping[str, Given] | None = None,
        rule: Rule | None = None,
        axes: Mapping[str, Axis] = AXES,
        sensors: Callable[[], Machine] | None = None,
        on_sleep: Callable[[], object] | None = None,
    ):
        if memory is None or isinstance(memory, str | os.PathLike):
            memory = Session(Space.at(memory, space), os.environ.get("SLOWWAVE_TOKEN"))
        elif space is not None:
            raise BadInputError("A Memory already names its space.")
        self._session = memory if isinstance(memory, Session) else memory._session
        self._inquiry = Inquiry(self._session, Panel(self._session, teachers, rule))
        self._outlook = Outlook(self._session, self._inquiry.panel)
        self._axes, self._sensors = dict(axes), sensors or Sensors(self._session.space.folder)
        self._on_sleep = on_sleep
        self._body, self._doing = waking_body(self._session.read()), Doing()
        self._percepts: dict[str, Percept] = {}
        self._lately: deque[Reading] = deque(maxlen=_LATELY)
        self._changes: list[Change] = []
        self._intention: str | None = None
        self._thought: str | None = None
        self._last_urge: Urge | None = None
        self._asked_for_sleep_at: int | None = None  # a commit
        self._errand = Errand()

    # Input. It waits until a frame attends to it.

    def hear(self, text: str, *, actor: str | None = None) -> str:
        """A question will be answered, and anything else remembered. Returns the id that its frame is `about`."""
        if not text.strip():
            raise BadInputError("There is nothing to hear in an empty text.")
        percept = Percept(text, actor)
        if percept.is_question:
            percept.text = checked_question(text)
        return self._queue(percept)

    def see(self, image: Source, question: str = "What does this image show?") -> str:
        """A file or bytes, for a vision teacher."""
        return self._queue(Percept(checked_question(question), media=read_media(image, "image")))

    def listen(self, audio: Source, *, actor: str | None = None) -> str:
        """A file or bytes, for a speech teacher. A question in it is then answered."""
        return self._queue(Percept("What is said in this recording?", actor, read_media(audio, "audio")))

    def intend(self, tool: str) -> None:
        """The agent means to use a tool. A frame will say `proceed`, or `reconsider` if it is likely to fail."""
        self._intention = checked_tool(tool)

    def observe(
        self, tool: str, result: str = "", *, failed: bool = False, arguments: Mapping[str, Any] | None = None
    ) -> Change:
        """Stores a tool's result, and returns what it changed in the body."""
        self._refresh()
        model, before = self._outlook.model, self._body
        # Of an unfamiliar tool it expects what has lately been true of all.
        familiar = model.record(tool)[1] >= FAMILIAR
        chance = model.failure_chance(self._doing.situation, tool) if familiar else 1 - before.success_rate
        call = self._doing.call(checked_tool(tool), str(result), bool(failed), dict(arguments or {}))
        self._session.record("observe", call)
        self._body = before.after(not failed, error := abs(bool(failed) - chance))
        change = Change(call.id, self._body.since(before), error)
        self._changes = [*self._changes[-_MOST_WAITING:], change]
        return change

    def finish(self, goal: str, outcome: Outcome | None = None, *, family: str | None = None) -> str:
        """Ends the task: the results observed since the last one become an experience. Returns its id."""
        experience = self._doing.experience(goal, outcome, family)
        self._session.record("observe", experience)
        self._doing = Doing()
        return experience.id

    def _queue(self, percept: Percept) -> str:
        if len(self._percepts) >= _MOST_WAITING:
            raise BadInputError(f"{_MOST_WAITING:,} inputs are waiting. Call step() to handle them first.")
        if percept.media is None:
            percept.reading = read(percept.text, self._lately)
            self._lately.append(percept.reading)
        self._percepts[percept.id] = percept
        return percept.id

    # The loop.

    def step(self, *, wait: bool = True) -> Frame:
        """One frame: reads the body, lets the axes compete, and does what the winners urge.

        With `wait=False`, a search or a teacher's call goes on in the background. The frame that starts it has the
        action `begin`, and a later one brings its result.
        """
        if finished := self._errand.collect(wait):
            return finished
        idle = not self._percepts and self._intention is None
        if wait or self._outlook.is_blank:
            self._outlook.refresh(idle=idle and wait)
        frame, moment = self._decide()
        if not wait and frame.action in _SLOW_ACTIONS:
            begun = frame.model_copy(update={"action": "begin", "text": f"Began on {frame.about}."})
            self._errand.start(lambda: self._act(frame, moment))
            return begun
        if frame.action in _OWN_ACTIONS:
            self._act(frame, moment)
        if not wait and not self._errand.under_way and self._outlook.is_due:
            self._errand.start(lambda: self._outlook.refresh(idle=idle))
        return frame

    def run(self, period: float = PERIOD, *, wait: bool = True) -> Iterator[Frame]:
        """Frames without end, one a period. `wait` is as for `step`."""
        while True:
            due = time.monotonic() + period
            yield self.step(wait=wait)
            time.sleep(max(0, due - time.monotonic()))

    def _decide(self) -> tuple[Frame, Moment]:
        moment = self._moment()
        signals = {
            name: signal for name, axis in self._axes.items() if (signal := axis(moment)) and signal.strength > 0
        }
        urge, activations = compete(signals)
        frame = Frame(
            at=now(),
            mode=urge.mode,
            action=urge.action,
            about=urge.about,
            focus=[name for name, signal in signals.items() if signal.urge == urge],
            axes={name: round(activations.get(name, 0), 3) for name in self._axes},
            state={name: vector_of(signals.get(name)) for name in self._axes},
            surprise=max((change.error for change in self._changes), default=0),
            body=moment.body,
            change=self._changes[-1] if self._changes else None,
        )
        self._changes = [change for change in self._changes if change.error >= moment.limits.surprise_above]
        if urge.action == "rest":
            frame.text = "Work goes on in the background." if self._errand.under_way else _why_resting(moment)
        elif urge.action not in _OWN_ACTIONS and urge != self._last_urge:
            self._store(frame, cited=False)  # the host's to carry out, and stored once however long it is urged
        self._last_urge = urge
        return frame, moment

    def _moment(self) -> Moment:
        outlook, limits = self._outlook, self._outlook.limits
        tool, situation = self._intention, self._doing.situation
        intention = None if tool is None else foresee(outlook.model, situation, tool, limits.risky_above)
        if self._errand.under_way:  # whatever else needs the memory waits its turn
            return Moment(body=self._felt(), limits=limits, intention=intention, may_ask_for_sleep=False)
        return Moment(
            body=self._felt(),
            limits=limits,
            percepts=list(self._percepts.values()),
            intention=intention,
            changes=self._changes,
            questions=[question for question in outlook.questions if not question.waiting],
            thought=self._thought,
            overdue=[due.id for due in outlook.overdue if not due.imported and due.id not in outlook.reminded],
            may_ask_for_sleep=self._asked_for_sleep_at != outlook.commit,
        )

    def _felt(self) -> Body:
        outlook = self._outlook
        return replace(
            self._body.on(self._sensors()),
            backlog=min(1, outlook.backlog / outlook.limits.sleep_after),
            overdue=len(outlook.overdue) / (len(outlook.overdue) + 3),
            budget_spent=outlook.budget_spent,
        )

    def _refresh(self, *, now: bool = False, idle: bool = False) -> None:
        """For a caller outside the loop, who must not meet an errand halfway."""
        self._errand.join()
        self._outlook.refresh(now=now, idle=idle)

    def _act(self, frame: Frame, moment: Moment) -> Frame:
        about, cited = frame.about or "", False
        if frame.action == "attend" and about in self._percepts:
            cited = self._attend(frame, self._percepts.pop(about))
        elif frame.action in ("proceed", "reconsider") and moment.intention:
            frame.hypothesis, self._intention = moment.intention, None
            frame.text = moment.intention.warning if frame.action == "reconsider" else f"Going ahead with {about}."
        elif frame.action == "wonder" and (change := next((c for c in self._changes if c.about == about), None)):
            cited = self._wonder(frame, change)
        elif frame.action == "inquire":
            cited = self._inquire(frame)
        elif frame.action == "remind":
            self._outlook.reminded.add(about)
            frame.text = " ".join(f"Overdue: {due}" for due in self._outlook.overdue if due.id == about)
            cited = True
        elif frame.action == "sleep":
            self._asked_for_sleep_at = self._outlook.commit
            frame.text = f"{self._outlook.backlog:,} events wait for a sleep."
        self._store(frame, cited)
        if frame.action == "sleep" and self._on_sleep:
            self._on_sleep()
            self._outlook.refresh(now=True)
        return frame

    def _attend(self, frame: Frame, percept: Percept) -> bool:
        if percept.media:
            frame.action = "describe" if percept.is_image else "transcribe"
            self._take(frame, percept.text, found := self._inquiry.perceive(percept.text, percept.media))
            # A transcript stays the teacher's word, so only a question in it is taken further.
            heard = Percept(found.answer.answer, percept.actor)
            if frame.action == "transcribe" and found.result == "answered" and heard.is_question:
                self._percepts[heard.id] = heard
        elif percept.is_question:
            frame.action = "answer"
            self._take(frame, percept.text, self._inquiry.ask(Asked(percept.text, percept.actor)))
        else:
            self._remember(frame, percept)
        if reading := percept.reading:
            for near in [*frame.answer.citations, *frame.answer.related][:1] if frame.answer else []:
                reading.settle(near.id, near.text)
            frame.reading, frame.novelty = reading, reading.novelty
        return frame.result == "stored"

    def _remember(self, frame: Frame, percept: Percept) -> None:
        name = self._session.require("observe").name
        event = {"type": "message", "id": percept.id, "text": percept.text, "at": percept.at}
        event |= {"actor": percept.actor or name, "role": "user" if percept.actor or name == OWNER else "assistant"}
        if percept.reading and (near := find(self._session.read(), percept.text[:500], limit=1)):
            percept.reading.settle(near[0].item.id, near[0].passage)
        rejected = take_in(self._session, [event]).rejected
        frame.action, frame.result = "remember", "failed" if rejected else "stored"
        frame.text = rejected[0].reason if rejected else f"Remembered: {percept.text}"
        self._outlook.refresh(now=True)
        frame.change = Change(percept.id, self._felt().since(frame.body))

    def _wonder(self, frame: Frame, change: Change) -> bool:
        self._changes.remove(change)
        with self._session.read() as snapshot:
            if (call := snapshot.get(change.about)).kind != "tool_call":  # forgotten meanwhile
                return False
            file_gaps(self._session, snapshot, [gap := gaps.surprised_by(call, change.error)])
        frame.change, frame.text = change, gap.text
        frame.question = self._thought = question_id(gap.key)
        return True

    def _inquire(self, frame: Frame) -> bool:
        self._outlook.refresh(now=True)  # it may just have been answered or forgotten elsewhere
        if question := next((each for each in self._outlook.questions if each.id == frame.about), None):
            self._take(frame, question.text, self._inquiry.pursue(question, self._outlook.model))
        return question is not None

    def _take(self, frame: Frame, text: str, found: Inquired) -> None:
        frame.answer, frame.result, frame.question = found.answer, found.result, found.question
        if found.result == "referred":
            frame.text = f"Left for the person: {text}"
        else:
            frame.text = f"{one_line(text, 80)} → {found.answer.answer}"
            self._body = self._body.after(found.result in ("answered", "remembered"))

    def _store(self, frame: Frame, cited: bool) -> None:
        """The episode: how the self stood, the question, the teacher and the result."""
        if frame.answer and frame.result != "remembered":
            self._outlook.count_spending(self._session.read())
        if frame.answer and (readings := self._felt().since(frame.body)):
            frame.change = Change(frame.about or frame.answer.id or frame.question or "", readings)
        # Reading changes nothing, so an answer from memory leaves no trace.
        if frame.result != "remembered" and self._session.caller.can("observe"):
            self._session.record("observe", frame.as_episode(cited))
            if frame.question:
                self._outlook.refresh(now=True)

    # Outside the loop.

    def ask(
        self,
        question: str,
        *,
        compare: bool = False,
        teachers: Sequence[str] = (),
        fresh: bool = False,
        actor: str | None = None,
        context: Sequence[str] = (),
        image: Source | None = None,
    ) -> Answer:
        """Answers at once, as `Memory.ask` does, with this core's teachers and rule."""
        asked = Asked(checked_question(question), actor, [context] if isinstance(context, str) else context)
        only = list(dict.fromkeys([teachers] if isinstance(teachers, str) else teachers))
        self._refresh()
        frame = Frame(at=now(), mode="respond", action="answer", body=self._felt())
        if image is None:
            found = self._inquiry.ask(asked, compare=compare, only=only, fresh=fresh)
        else:
            found = self._inquiry.perceive(asked.text, read_media(image, "image"), compare=compare, only=only)
        self._take(frame, asked.text, found)
        self._store(frame, cited=False)
        return found.answer

    def imagine(self, *plan: str, further: int = 0) -> Imagined:
        """Rolls a plan forward from where the task in hand stands."""
        self._refresh(now=True)
        model, risky_above = self._outlook.model, self._outlook.limits.risky_above
        shell = CommandModel() if set(plan) <= set(model.tools) else command_model(self._session.read())
        return roll_forward(model, shell, self._doing.situation, plan, further, risky_above)

    def questions(self) -> list[Question]:
        """All that are open, most valuable first."""
        self._refresh(now=True, idle=True)
        return list(self._outlook.questions)

    @property
    def body(self) -> Body:
        self._refresh()
        return self._felt()


def _why_resting(moment: Moment) -> str:
    if strains := moment.body.strains(moment.limits.rest_above):
        readings = ", ".join(f"{name} {reading:.0%}" for name, reading in strains.items())
        return f"The machine is under load ({readings}); the policy awareness.rest_above sets the limit."
    if moment.body.budget_spent >= 1:
        return "The day's budget for teachers is spent."
    return "Nothing calls for attention."
