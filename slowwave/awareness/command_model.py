"""How likely a shell command is to fail, from its name, its arguments and what has happened in the session so far.

It is a logistic regression over named features, learned call by call, so it follows a project as that changes.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.playbook.turns import Turn, turns_of
from slowwave.text.shell import Command, commands
from slowwave.warehouse.snapshot import Snapshot

_RATE, _SETTLING = 0.11, 1.0  # a feature's steps shrink with the errors that it has already answered for
_MOST_WORDS = 8
_STILL_OPEN = timedelta(hours=1)  # after a session's last call
_SIFTS_FOR_FAILURE = re.compile(r"\|.*(?:fail|error)", re.IGNORECASE)


@dataclass
class Course:
    """What has happened so far in one session. Its keys are commands' names, and the jobs that those do."""

    results: dict[str, str] = field(default_factory=dict)  # how each last ended
    failures: Counter[str] = field(default_factory=Counter)  # in a row
    edits: Counter[str] = field(default_factory=Counter)  # how many had been made when each last ran
    all_edits: int = 0
    last: str = "nothing"

    def advance(self, turn: Turn) -> None:
        self.all_edits += turn.edits
        self.ran(turn.commands, turn.failed)

    def ran(self, run: Sequence[Command], failed: bool) -> None:
        if doing := doing_in(run):
            self.last = "failed" if failed else "worked"
            for key in {key for command in doing for key in (command.name, _job(command))}:
                self.results[key], self.edits[key] = self.last, self.all_edits
                self.failures[key] = self.failures[key] + 1 if failed else 0


class CommandModel:
    def __init__(self) -> None:
        self._weights: defaultdict[str, float] = defaultdict(float, bias=-2.0)
        self._errors: defaultdict[str, float] = defaultdict(float)
        self.calls: Counter[str] = Counter()  # by name
        self.failures: Counter[str] = Counter()
        self.course = Course()  # of the session that it learned last

    def knows(self, script: str) -> bool:
        return bool(doing := doing_in(commands(script))) and all(command.name in self.calls for command in doing)

    def failure_chance(self, script: str, course: Course) -> float:
        return self._chance(set(self._features(script, commands(script), course)))

    def learn(self, turns: Iterable[Turn]) -> list[tuple[Turn, float]]:
        """Learns one session. Returns what it had predicted for each shell call."""
        self.course, predicted = Course(), []
        for turn in (turn for turn in turns if turn.ran):
            if doing := doing_in(turn.commands):
                features = set(self._features(turn.script, turn.commands, self.course))
                predicted.append((turn, chance := self._chance(features)))
                error = turn.failed - chance
                for feature in features:
                    self._errors[feature] += error**2
                    self._weights[feature] += _RATE * error / math.sqrt(_SETTLING + self._errors[feature])
                self.calls.update({command.name for command in doing})
                self.failures.update({command.name for command in doing if turn.failed})
            self.course.advance(turn)
        return predicted

    def _chance(self, features: Iterable[str]) -> float:
        return 1 / (1 + math.exp(-sum(self._weights.get(feature, 0) for feature in features)))

    def _features(self, script: str, run: Sequence[Command], course: Course) -> Iterator[str]:
        doing = doing_in(run)
        yield from ("bias", f"after a call that {course.last}", f"last is piped: {doing[-1].piped}")
        for command in doing:
            yield f"{command.role}, familiar: {min(3, self.calls[command.name].bit_length())}"
            yield from _of_its_form(command, script)
            yield from _of_the_session(command, course)


def command_model(snapshot: Snapshot) -> CommandModel:
    """From the latest calls. It is quick to learn, and would hold the words of commands, so it is not stored."""
    calls = snapshot.find(kind="tool_call", derived=False, order="-seq", limit=snapshot.policy.awareness.window_calls)
    states, model = item_states(snapshot, calls), CommandModel()
    sessions = in_sessions([call for call in calls if states[call.id] == "active"])
    for session in sessions:
        model.learn(session)
    if sessions and snapshot.clock - sessions[-1][-1].item.occurred_at > _STILL_OPEN:
        model.course = Course()
    return model


def in_sessions(calls: Iterable[Item]) -> list[list[Turn]]:
    sessions = defaultdict(list)
    for call in sorted(calls, key=lambda call: (call.occurred_at, call.seq)):
        sessions[call.conversation].append(call)
    return [turns_of(session) for session in sessions.values()]


def doing_in(run: Sequence[Command]) -> list[Command]:
    return [command for command in run if command.role != "aside"]


def _job(command: Command) -> str:
    return f"to {command.purpose or command.role}"


def _of_its_form(command: Command, script: str) -> Iterator[str]:
    name, job, checks = command.name, _job(command), bool(command.purpose)
    yield from (name, f"program {name.split()[0]}", f"{name}, piped: {command.piped}", f"{job}, piped: {command.piped}")
    yield from (f"{name} with {word[:40]}" for word in command.words[1:_MOST_WORDS])
    # An agent that expects trouble asks to see it.
    yield f"checks: {checks}, shows errors: {'2>&1' in script}"
    yield f"checks: {checks}, sifts for failure: {bool(_SIFTS_FOR_FAILURE.search(script[:1000]))}"
    if command.folder:
        yield f"{job} in a subfolder"


def _of_the_session(command: Command, course: Course) -> Iterator[str]:
    name, job = command.name, _job(command)
    earlier, edited = (
        course.results.get(name, "never ran"),
        min(3, (course.all_edits - course.edits[name]).bit_length()),
    )
    yield from (f"{name} {earlier}", f"{job} {earlier}", f"{job} after {edited} edits")
    yield f"{job} {earlier}, edited: {edited > 0}"
    yield f"anything {job} {course.results.get(job, 'never ran')}, edited: {course.all_edits > course.edits[job]}"
    yield f"checks: {bool(command.purpose)}, failures in a row: {min(3, course.failures[name])}"
