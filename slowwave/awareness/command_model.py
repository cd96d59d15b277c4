"""How likely a shell command is to fail, from its name, its arguments and what has happened in the session so far.

It is a logistic regression over named features, learned call by call, so it follows a project as that changes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.playbook.turns import Turn, turns_of
from slowwave.text.shell import Command
from slowwave.warehouse.snapshot import Snapshot

_RATE, _SETTLING = 0.2, 1.0  # a feature's steps shrink with the errors that it has already answered for
_MOST_WORDS = 8


@dataclass
class Course:
    """What has happened so far in one session."""

    results: dict[str, str] = field(default_factory=dict)  # by command: how it last ended
    edits: Counter[str] = field(default_factory=Counter)  # by command: files edited since it last ran
    all_edits: int = 0
    last: str = "nothing"

    def advance(self, turn: Turn) -> None:
        self.all_edits += turn.edits
        self.ran(turn.commands, turn.failed)

    def ran(self, commands: Sequence[Command], failed: bool) -> None:
        if doing := doing_in(commands):
            self.last = "failed" if failed else "worked"
            for command in doing:
                self.results[command.name], self.edits[command.name] = self.last, self.all_edits


class CommandModel:
    def __init__(self) -> None:
        self._weights: defaultdict[str, float] = defaultdict(float, bias=-2.0)
        self._errors: defaultdict[str, float] = defaultdict(float)
        self.calls: Counter[str] = Counter()  # by name
        self.failures: Counter[str] = Counter()

    def knows(self, commands: Sequence[Command]) -> bool:
        return bool(doing := doing_in(commands)) and all(command.name in self.calls for command in doing)

    def failure_chance(self, commands: Sequence[Command], course: Course) -> float:
        odds = sum(self._weights.get(feature, 0) for feature in set(_features(commands, course)))
        return 1 / (1 + math.exp(-odds))

    def learn(self, turns: Iterable[Turn]) -> list[tuple[Turn, float]]:
        """Learns one session. Returns what it had predicted for each shell call."""
        course, predicted = Course(), []
        for turn in (turn for turn in turns if turn.ran):
            if doing := doing_in(turn.commands):
                predicted.append((turn, chance := self.failure_chance(turn.commands, course)))
                for feature in set(_features(turn.commands, course)):
                    self._errors[feature] += (turn.failed - chance) ** 2
                    self._weights[feature] += (
                        _RATE * (turn.failed - chance) / math.sqrt(_SETTLING + self._errors[feature])
                    )
                self.calls.update({command.name for command in doing})
                self.failures.update({command.name for command in doing if turn.failed})
            course.advance(turn)
        return predicted


def command_model(snapshot: Snapshot) -> CommandModel:
    """From the latest calls. It is quick to learn, and would hold the words of commands, so it is not stored."""
    calls = snapshot.find(kind="tool_call", derived=False, order="-seq", limit=snapshot.policy.awareness.window_calls)
    states, model = item_states(snapshot, calls), CommandModel()
    for session in in_sessions([call for call in calls if states[call.id] == "active"]):
        model.learn(session)
    return model


def in_sessions(calls: Iterable[Item]) -> list[list[Turn]]:
    sessions = defaultdict(list)
    for call in sorted(calls, key=lambda call: (call.occurred_at, call.seq)):
        sessions[call.conversation].append(call)
    return [turns_of(session) for session in sessions.values()]


def doing_in(commands: Sequence[Command]) -> list[Command]:
    return [command for command in commands if command.role != "aside"]


def _features(commands: Sequence[Command], course: Course) -> Iterator[str]:
    doing = doing_in(commands)
    yield from ("bias", f"after a call that {course.last}", f"last is piped: {doing[-1].piped}")
    for command in doing:
        job, earlier = command.purpose or command.role, course.results.get(command.name, "never ran")
        edited = min(3, (course.all_edits - course.edits[command.name]).bit_length())
        yield from (command.name, f"{command.name}, piped: {command.piped}", f"{command.name} {earlier}")
        yield from (f"{job} {earlier}", f"{job} after {edited} edits", f"{job} {earlier}, edited: {edited > 0}")
        yield f"{job}, piped: {command.piped}"
        yield from (f"{command.name} with {word[:40]}" for word in command.words[1:_MOST_WORDS])
        if command.folder:
            yield f"{job} in a subfolder"
