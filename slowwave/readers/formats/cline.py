"""The task histories of Cline and Roo Code: Anthropic's messages, in which tools and the editor speak as the user."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER, make_id
from slowwave.readers.blocks import label, looks_failed, read_content, result_text
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.transcript import Transcript

_RESULT = re.compile(r"\[(\w+)(?: [^\n]{0,2000}?|(?<=command) for '.{0,20000}?')?\] Result:\s*", re.DOTALL)
_CALL = re.compile(r"^<(?!thinking)([a-z_]+)>\s*(<[a-z_]+>.*?)</\1>", re.DOTALL | re.MULTILINE)
_ARGUMENT = re.compile(r"<([a-z_]+)>(.*?)</\1>", re.DOTALL)
_THINKING = re.compile(r"<thinking>.*?(?:</thinking>|\Z)", re.DOTALL)
_TYPED = re.compile(r"<(task|feedback|answer|user_message)>(.*?)</\1>", re.DOTALL)
_FOLDER = re.compile(r"^# Current (?:Working|Workspace) Directory \((.+)\) Files", re.MULTILINE)
_FAILED = re.compile(r"\AThe tool execution failed|\AThe user denied|(?i:exit code:? -?[1-9])")
# Only the results of these hold the person's reply. In any other, the same tags are part of a file or a page.
_ASKING = ("ask_followup_question", "attempt_completion", "plan_mode_respond")
_REPLIED = ("The user denied this operation", "The user approved this operation")


def matches(record: dict[str, Any]) -> bool:
    texts = [as_text(block.get("text")) for block in dicts(record.get("content"))]
    wrapped = any(text.startswith("<environment_details>") or _RESULT.match(text) for text in texts)
    return record.get("role") == "user" and wrapped


def read(rows: Iterable[Row], reading: Reading) -> None:
    messages, folder = list(rows), PurePath(reading.source).parent.name
    in_task = PurePath(reading.source).name.startswith("api_conversation_history")
    name = folder if in_task else make_id("chat", [row.value for row in messages[:2]])
    task = _Task(Transcript(reading, name, speaker=reading.options.get("speaker") or OWNER))
    if in_task and re.fullmatch(r"1\d{12}", folder):
        task.transcript.move_to(Row(1, 0, None), reading.time(folder), exact=False)
    reading.each(messages, task.read_message)
    task.transcript.close()


class _Task:
    def __init__(self, transcript: Transcript):
        self.transcript = transcript
        self._tools: dict[str | None, str] = {}  # by the id of their call

    def read_message(self, row: Row) -> None:
        message = as_dict(row.value)
        blocks = list(dicts(message.get("content"))) or [{"type": "text", "text": message.get("content")}]
        self.transcript.move_to(row, self.transcript.reading.time(message.get("ts")))
        if message.get("isSummary"):
            self.transcript.inject(result_text(blocks))
        elif message.get("role") == "user":
            self._read_input(blocks)
        else:
            for block in blocks:
                self._read_output(block)

    def _read_output(self, block: dict[str, Any]) -> None:
        if block.get("type") != "text":
            self._tools[word(block.get("id"))] = as_text(block.get("name"))
            return read_content(self.transcript, "assistant", [block])
        text = _THINKING.sub("", as_text(block.get("text")))
        self.transcript.say("assistant", _CALL.sub("", text))
        for tool, inner in _CALL.findall(text):
            arguments = {name: value.strip() for name, value in _ARGUMENT.findall(inner)}
            if tool in _ASKING:
                self.transcript.say("assistant", next(iter(arguments.values()), ""))
            else:
                self.transcript.call(None, tool, arguments)
        return None

    def _read_input(self, blocks: list[dict[str, Any]]) -> None:
        prompt: list[str] = []
        results: list[tuple[str | None, str, list[str]]] = []
        for block in blocks:
            text = (
                result_text(block.get("content")) if block.get("type") == "tool_result" else as_text(block.get("text"))
            )
            header = _RESULT.match(text)
            if text.startswith("<environment_details>"):
                if folder := _FOLDER.search(text):
                    self.transcript.work_in(folder[1])
                self.transcript.reading.skip("the editor's state")
            elif block.get("type") == "tool_result":
                id = word(block.get("tool_use_id"))
                results.append((id, self._tools.get(id, ""), [text[header.end() :] if header else text]))
                if block.get("is_error"):
                    self.transcript.fail(id)
            elif not text:
                self.transcript.reading.skip(f"{label(block.get('type'))} blocks")
            elif header:
                results.append((None, header[1], [text[header.end() :]]))
            else:
                (results[-1][2] if results else prompt).append(text)
        for id, tool, texts in results:
            self._read_result(id, tool, "\n".join(texts).strip())
        for text in prompt:  # mentioned files, and the extension's own reminders, stand outside the tags
            typed = _TYPED.search(text)
            self.transcript.say("user", typed[2] if typed else "")
            self.transcript.inject(_TYPED.sub("", text, count=1))

    def _read_result(self, id: str | None, tool: str, text: str) -> None:
        if id or tool not in _ASKING:
            failed = looks_failed(text) or bool(_FAILED.search(text.partition("\n")[0]))
            self.transcript.answer(id, text, failed, tool)
        if (tool in _ASKING or text.startswith(_REPLIED)) and (typed := _TYPED.search(text)):
            self.transcript.say("user", typed[2])
