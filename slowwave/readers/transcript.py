"""Turns the turns of a conversation, in any format, into messages, experiences and tool calls.

Standard library only: the capture hook uses it.
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from slowwave.model.item import PLACE, Item, fingerprint, make_id, unnamed_speaker
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.teachers import TEACHERS_FOLDER
from slowwave.readers import limits
from slowwave.readers.clips import clip, read_arguments
from slowwave.readers.origins import RECALLED, injected_item, is_go_ahead, part, without_recalled
from slowwave.readers.project import project_of
from slowwave.readers.reading import Mark, Reading, Row

UNANSWERED = "-unanswered"  # ends the id of a call stored without a result
_STILL_RUNNING = timedelta(hours=1)
_WRAPPER = re.compile(r"</?system[_-]instruction>")
_READS_MEMORY = re.compile(r"(?:^|[;&|] *|run )slowwave +(?:recall|wake|show|belief|ask|sql)\b")


class _Waiting(NamedTuple):
    call_id: str | None
    item: Item
    mark: Mark
    prompts: int


class Transcript:
    """One conversation. Call `move_to` for each row, then `say`, `call` and `answer` for what the row holds.

    Each prompt that leads to tool use starts an experience. With `run`, the body of one, all of it is that one.
    """

    def __init__(
        self,
        reading: Reading,
        conversation: str,
        *,
        speaker: str | None = None,
        customer: str | None = None,
        run: dict[str, str] | None = None,
    ):
        self.reading, self.conversation, self.customer, self.run = reading, conversation, customer, run
        self.speaker = speaker or unnamed_speaker(conversation)
        self.context = reading.context()
        self._place: dict[str, str] = {}
        # Rows without ids are named by all that came before them, so a repeated "ok" is not a duplicate.
        self.chain, self.step = conversation, 0
        self.experience: str | None = None
        # A goal that is not yet acted on: a prompt, by its id, or a command, which only its row holds.
        self._prompt: str | None = None
        self._command: tuple[Item, Mark] | None = None
        self._waiting: list[_Waiting] = []
        self._prompts, self._row_id, self._mark = 0, "", Mark()
        self._time, self._exact = reading.undated, False

    def move_to(self, row: Row, time: datetime | None = None, id: str | None = None, *, exact: bool = True) -> None:
        self._mark, self._row_id = Mark(row.line, row.offset, self.state()), id or ""
        self._time, self._exact = time or self._time, exact and time is not None

    def work_in(self, folder: str | None, branch: str | None = None, remote: str | None = None) -> None:
        if folder != self._place.get("folder"):
            self.context = self.reading.context(project_of(folder))
        self._place = {name: value for name, value in zip(PLACE, (folder, branch, remote), strict=True) if value}

    def say(self, role: str, text: str, actor: str | None = None) -> None:
        """The role is user, assistant, tool, system, or delegator for an agent that prompts another."""
        if not (text := text.strip()):
            return None
        if re.search(rf"[/\\]{TEACHERS_FOLDER}\w{{8}}$", self._place.get("folder", "")):
            return self.reading.skip("rows of a teacher's own transcript")
        if role == "system":
            return self.inject(text)
        words, injected, recalled = part(text, self.reading.knows, person=role == "user")
        for each in injected:
            self.inject(each)
        if recalled:
            self.reading.skip(RECALLED)
        # A subagent's copy of a prompt gets the prompt's id.
        wrapped = _WRAPPER.match(text)
        id = self._next_id("message", role.replace("delegator", "user"), text) if words or recalled or wrapped else ""
        if not words:
            if wrapped and injected and role == "user":  # the person only attached a file, which the last block names
                self.aim(_WRAPPER.sub("", injected[-1]).strip(), cause=id)
            return None
        item = Item(id=id, kind="message", text=words, role=role, origin="agent", actor=actor, **self._where())
        if role == "user":
            item.origin, item.actor = "person", actor or self.speaker
        elif role == "tool":
            item.origin, item.text = "tool", clip(words, limits.RESULT_CHARACTERS)[0]
        else:
            item.role, item.actor = "assistant", actor or "assistant"
        if role in ("user", "delegator"):
            self.aim(item.text, id)
        return self._keep(item)

    def inject(self, text: str) -> None:
        own = without_recalled(text, self.reading.knows)
        if own != text:
            self.reading.skip(RECALLED)
        if own.strip():
            self._keep(injected_item(own.strip(), **self._where()))

    def aim(self, goal: str, message: str | None = None, *, cause: str | None = None) -> None:
        """Sets the goal of the tool use that follows. With no stored message, `cause` may name the experience."""
        self._prompts += 1
        self._give_up([call for call in self._waiting if call.prompts < self._prompts - 1])
        if (self.experience or self._prompt or self._command) and (self.run is not None or is_go_ahead(goal)):
            return
        self._prompt, self._command, self.experience, self.step = message, None, None, 0
        if message is None:
            command = self._new_experience(cause or self._next_id("goal", goal))
            command.text = clip(goal, limits.RESULT_CHARACTERS)[0]
            self._command = (command, self._mark)

    def call(self, call_id: str | None, tool: str, arguments: object, *, server: str = "", aside: bool = False) -> None:
        """Earlier releases ignored the server, and skipped the calls that are `aside`. No other id rests on them."""
        given = read_arguments(arguments)
        content = (call_id, tool, given)
        id = make_id("call", self.chain, content) if aside else self._next_id("call", *content)
        item = Item(id=id, kind="tool_call", origin="tool", **self._where())
        tool = f"{server.removesuffix('__')}__{tool}" if server else tool
        item.key, item.role = tool, "tool"
        self.reading.hold()
        if "slowwave" not in tool.lower():
            item.target = self._begin(item.id)
            self.step += 1
            item.body = ToolCall(tool=tool, arguments=given, failed=False, step=self.step).as_dict() | self._place
        self._waiting.append(_Waiting(call_id, item, self._mark, self._prompts))

    def fail(self, call_id: str | None) -> None:
        """Marks a call that awaits its result. A script's commands have ids of their own, so take the latest."""
        calls = [call for call in self._waiting if call.call_id == call_id] or self._waiting
        if calls and calls[-1].item.target:
            ToolCall.of(calls[-1].item).failed = True

    def answer(self, call_id: str | None, text: str, failed: bool, tool: str | None = None) -> None:
        """Ids get reused, so a result belongs to the latest call with its id that has none."""
        found = [call for call in self._waiting if call.call_id == call_id]
        if call_id is None:
            found = [call for call in self._waiting if tool in (None, call.item.key)][:1]
        if not found:
            if "slowwave" in (tool or "").lower():
                self.reading.skip(RECALLED)
            elif not self.reading.seen or self.line > self.reading.seen:  # else its call lies before this read began
                self.say("tool", text, tool)
            return None
        # Calls made together under one id are answered in order.
        call = next(call for call in found if call.mark is found[-1].mark)
        self._waiting.remove(call)
        item = call.item
        if item.target is None:
            return self.reading.skip(RECALLED)
        body = ToolCall.of(item)
        failed |= body.failed
        own = "" if not failed and _reads_memory(body.arguments) else without_recalled(text, self.reading.knows)
        if own != text:
            self.reading.skip(RECALLED)
        item.text, left_out = clip(own, limits.RESULT_CHARACTERS)
        body.failed = failed
        if left_out:
            body.left_out = left_out
        return self._keep(item)

    def close(self) -> None:
        if self.run and self.run.get("outcome"):
            self._begin(self.conversation)
        recent = self.reading.arrival - _STILL_RUNNING
        running = [call for call in self._waiting if call.item.time_exact and call.item.occurred_at > recent]
        if running:
            self.reading.skip("tool calls that await their result", len(running))
        self._give_up([call for call in self._waiting if call not in running])

    @property
    def line(self) -> int:
        return self._mark.line

    def state(self) -> dict[str, Any]:
        return {"chain": self.chain, "prompt": self._prompt, "experience": self.experience, "step": self.step}

    def go_on_from(self, state: dict[str, Any]) -> None:
        self.chain, self._prompt = state["chain"], state["prompt"]
        self.experience, self.step = state["experience"], state["step"]

    def unfinished(self) -> Mark | None:
        """The earliest row that a later read must see again: a command not yet acted on, or a call with no result."""
        marks = [call.mark for call in self._waiting] + ([self._command[1]] if self._command else [])
        return min(marks, key=lambda mark: mark.line, default=None)

    def _begin(self, fallback: str) -> str:
        if self.experience is None:
            item = self._command[0] if self._command else self._new_experience(self._prompt or fallback)
            item.needs_all = [self._prompt] if self._prompt else []  # its text is filled in when it is stored
            item.body, item.key = dict(self.run or {}), (self.run or {}).get("family")
            self._prompt, self._command, self.experience = None, None, item.id
            self._mark = self._mark._replace(state={**self._mark.state, "prompt": None, "experience": item.id})
            self._keep(item)
        return self.experience

    def _new_experience(self, cause: str) -> Item:
        return Item(id=make_id("experience", cause), kind="experience", origin="agent", **self._where())

    def _give_up(self, calls: Sequence[_Waiting]) -> None:
        for call in calls:
            self._waiting.remove(call)
            if call.item.target:
                call.item.id += UNANSWERED
                ToolCall.of(call.item).answered = False
                self._keep(call.item)

    def _next_id(self, prefix: str, *content: object) -> str:
        if self._row_id:
            return make_id(prefix, self._row_id, content)
        self.chain = fingerprint(self.chain, content)
        return f"{prefix}-{self.chain[:14]}"

    def _where(self) -> dict[str, Any]:
        return {
            "occurred_at": self._time,
            "time_exact": self._exact,
            "conversation": self.conversation,
            "context": self.context,
            "source": self.reading.source,
            "position": self._mark.line,
        }

    def _keep(self, item: Item) -> None:
        if item.kind != "tool_call":  # a call has the place where it was made, and may have left it since
            item.body |= self._place
        self.reading.keep(item, self.customer)


def _reads_memory(arguments: dict[str, Any]) -> bool:
    command = arguments.get("command") or arguments.get("cmd") or ""
    return bool(_READS_MEMORY.search(str(command[-1] if command and isinstance(command, list) else command)))
