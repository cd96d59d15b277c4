"""Rolls a plan forward in the world model. Nothing imagined is stored."""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import Literal

from slowwave.awareness.command_model import CommandModel, Course, doing_in
from slowwave.awareness.world import END, Situation, WorldModel
from slowwave.model.report import Record, Report, counted, table
from slowwave.text.shell import commands, is_a_hosts
from slowwave.text.terms import terms


class ImaginedStep(Record):
    imagined: Literal[True] = True
    step: str
    tool: str | None  # None if the step names no tool or command that the model has seen
    planned: bool  # False for a step that the model added
    expected: float | None = None  # the chance that the agent would take this step here
    failure: float | None = None
    risky: bool = False
    failed: int = 0
    calls: int = 0
    after_failure: str | None = None

    @property
    def warning(self) -> str:
        then = f"; {self.after_failure} usually follows a failure" if self.after_failure else ""
        return f"{self.tool} failed {self.failed:,} of {self.calls:,} times{then}"


class Imagined(Report):
    frames: list[ImaginedStep]
    success: float | None  # the chance that no step fails; None if a step is unknown
    learned_from: int  # calls
    tools: list[str]

    def __str__(self) -> str:
        if not self.learned_from:
            return "There is no world model yet. A cycle learns it from tool calls: slowwave sleep TRANSCRIPTS"
        rows = [
            (
                number,
                step.step + ("" if step.planned else " (predicted)"),
                "" if step.expected is None else _share(step.expected),
                _share(step.failure),
                _note(step),
            )
            for number, step in enumerate(self.frames, 1)
        ]
        lines = [f"Imagined from {counted(self.learned_from, 'tool call')}; none of this has happened.", ""]
        lines.append(table(["#", "step", "usual here", "fails", "note"], rows))
        lines += ["", f"Chance that no step fails: {_share(self.success)}"]
        if any(step.tool is None for step in self.frames):
            lines += ["", f"Tools seen: {', '.join(self.tools[:40])}"]
        return "\n".join(lines)


def _share(chance: float | None) -> str:
    return "unknown" if chance is None else f"{chance:.0%}"


def _note(step: ImaginedStep) -> str:
    return "never seen" if step.tool is None else f"RISKY: {step.warning}" if step.risky else ""


def foresee(
    model: WorldModel, situation: Situation, step: str, risky_above: float, planned: bool = True
) -> ImaginedStep:
    if (tool := _tool_named(model, step)) is None:
        return ImaginedStep(step=step, tool=None, planned=planned)
    chance, (failed, calls) = model.failure_chance(situation, tool), model.record(tool)
    return ImaginedStep(
        step=step,
        tool=tool,
        planned=planned,
        expected=model.next_actions(situation)[tool],
        failure=chance,
        risky=chance >= risky_above and failed > 0,
        failed=failed,
        calls=calls,
        after_failure=model.after_failure(tool),
    )


def roll_forward(
    model: WorldModel, shell: CommandModel, start: Situation, plan: Sequence[str], further: int, risky_above: float
) -> Imagined:
    """The plan, then up to `further` of the likeliest actions. Each step is taken to have worked."""
    situation, course, steps = start.copy(), deepcopy(shell.course), list[ImaginedStep]()
    for place in range(len(plan) + further):
        planned = place < len(plan)
        action = plan[place] if planned else _moves_on(model, situation)
        if action == END and not planned:
            break
        if action not in model.tools and shell.knows(action):
            steps.append(_foresee_commands(shell, course, action, risky_above))
            course.ran(commands(action), failed=False)
        else:
            steps.append(step := foresee(model, situation, action, risky_above, planned))
            situation.advance(step.tool or action, failed=False)
    chances = [1 - step.failure for step in steps if step.failure is not None]
    success = math.prod(chances) if steps and len(chances) == len(steps) else None
    return Imagined(frames=steps, success=success, learned_from=model.record()[1], tools=model.tools)


def _foresee_commands(shell: CommandModel, course: Course, script: str, risky_above: float) -> ImaginedStep:
    chance, names = shell.failure_chance(script, course), [each.name for each in doing_in(commands(script))]
    name = max(names, key=lambda name: shell.failures[name] / shell.calls[name])
    failed, calls = shell.failures[name], shell.calls[name]
    risky = chance >= risky_above and failed > 0
    return ImaginedStep(step=script, tool=name, planned=True, failure=chance, risky=risky, failed=failed, calls=calls)


def _moves_on(model: WorldModel, situation: Situation) -> str:
    """The likeliest action that is not a third repeat: a likely repeat would otherwise fill the whole plan."""
    return model.likeliest(situation, but=situation.repeated)


def _tool_named(model: WorldModel, step: str) -> str | None:
    """A step is a tool's name, or words that hold all of one: "book the reservation" is book_reservation."""
    if model.record(step)[1]:
        return step
    said = set(terms(step))
    # A host's tools are named by everyday words, such as Read and Task, which any plan may hold.
    named = [tool for tool in model.tools if not is_a_hosts(tool) and (parts := set(terms(tool))) and parts <= said]
    return max(named, key=lambda tool: len(terms(tool)), default=None)
