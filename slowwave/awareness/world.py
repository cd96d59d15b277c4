"""The world model: which action comes next, and how likely an action is to fail.

Both are counts, each context smoothed towards the next more general one. So it learns from few experiences, in one
pass, and every prediction can be explained by the cases behind it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Self

END = ""  # the action of stopping
_PULL = 4.0  # how many cases the more general context is worth
_Context = tuple[str, ...]


@dataclass(slots=True)
class Situation:
    """What has happened so far in one experience."""

    last: str = "^"  # a tool, marked + if it worked or - if it failed
    before: str = "^"
    results: dict[str, bool] = field(default_factory=dict)  # whether each tool failed when last used

    def advance(self, tool: str, failed: bool) -> None:
        self.before, self.last = self.last, ("-" if failed else "+") + tool
        self.results[tool] = failed

    @property
    def repeated(self) -> str | None:
        """The tool of the last two steps, if they were alike."""
        return self.last[1:] if self.results and self.last == self.before else None

    def copy(self) -> "Situation":
        return Situation(self.last, self.before, dict(self.results))

    def for_action(self) -> tuple[_Context, ...]:
        return (), (self.last,), (self.last, self.before)

    def for_failure(self, tool: str) -> tuple[_Context, ...]:
        earlier = {None: "new", True: "failed", False: "worked"}[self.results.get(tool)]
        return (), (tool,), (tool, earlier), (tool, earlier, self.last)


@dataclass
class WorldModel:
    actions: defaultdict[_Context, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    failures: defaultdict[_Context, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    def learn(self, situation: Situation, tool: str, failed: bool = False) -> None:
        for context in situation.for_action():
            self.actions[context][tool] += 1
        for context in situation.for_failure(tool) if tool != END else ():
            tally = self.failures[context]
            tally[0] += failed
            tally[1] += 1

    @property
    def tools(self) -> list[str]:
        return sorted(tool for tool in self.actions.get((), ()) if tool != END)

    def record(self, *tool: str) -> tuple[int, int]:
        """Failures and calls, of one tool or of all."""
        failed, calls = self.failures.get(tool, (0, 0))
        return failed, calls

    def next_actions(self, situation: Situation) -> dict[str, float]:
        """The chance of each action, END included. Witten-Bell smoothing."""
        chances: dict[str, float] = {}
        for context in situation.for_action():
            if seen := self.actions.get(context):
                novel = len(seen) if chances else 0
                total = seen.total() + novel
                chances = {tool: chance * novel / total for tool, chance in chances.items()}
                for tool, count in seen.items():
                    chances[tool] = chances.get(tool, 0) + count / total
        return chances

    def likeliest(self, situation: Situation, but: str | None = None) -> str:
        chances = {action: chance for action, chance in self.next_actions(situation).items() if action != but}
        return max(chances, key=chances.__getitem__, default=END)

    def failure_chance(self, situation: Situation, tool: str) -> float:
        chance = 0.1
        for context in situation.for_failure(tool):
            failed, calls = self.failures.get(context, (0, 0))
            chance = (failed + _PULL * chance) / (calls + _PULL)
        return chance

    def after_failure(self, tool: str) -> str | None:
        """The other action most often taken when the tool has failed, if that was more than once."""
        taken = self.actions.get((f"-{tool}",), Counter()).most_common()
        return next((other for other, count in taken if other not in (tool, END) and count > 1), None)

    def dump(self) -> dict[str, Any]:
        return {
            "actions": [[list(context), dict(seen)] for context, seen in self.actions.items()],
            "failures": [[list(context), *tally] for context, tally in self.failures.items()],
        }

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        model = cls()
        model.actions.update((tuple(context), Counter(seen)) for context, seen in stored["actions"])
        model.failures.update((tuple(context), tally) for context, *tally in stored["failures"])
        return model
