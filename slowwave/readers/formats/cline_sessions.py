"""The sessions of Cline 3: a document of messages for each agent, beside one that says where the session ran."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER
from slowwave.readers.blocks import looks_failed, read_content, result_text
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.transcript import Transcript

_TYPED = re.compile(r"\A\s*<user_input\b[^<>]*>|</user_input>\s*\Z")
_SLASH_COMMAND = re.compile(r'<user_command slash="([^"]*)">')
# With these the agent speaks to the person, in the argument that is named here.
_SPEAKING = {"ask_question": "question", "submit_and_exit": "summary"}


def matches(record: dict[str, Any]) -> bool:
    return record.keys() >= {"version", "agent", "sessionId", "messages"}


def read(rows: Iterable[Row], reading: Reading) -> None:
    def read_session(row: Row) -> None:
        record = as_dict(row.value)
        if not isinstance(record.get("messages"), list):
            raise BadInputError('a session is an object with "sessionId" and "messages"')
        session = _Session(record, reading)
        reading.each((row._replace(value=each) for each in record["messages"]), session.read_message)
        session.transcript.close()

    reading.each(rows, read_session)


class _Session:
    def __init__(self, record: dict[str, Any], reading: Reading):
        name = (word(record.get("sessionId")) or Path(reading.source).stem).replace("__", "/")
        speaker = reading.options.get("speaker") or OWNER
        self.transcript = Transcript(reading, name, speaker=speaker, customer=reading.customer(record))
        self.transcript.work_in(*_place(Path(reading.source).parent))
        self._prompter = "user" if record.get("agent") == "lead" else "delegator"
        self._batches: dict[str | None, int] = {}  # how many commands each call ran

    def read_message(self, row: Row) -> None:
        message, transcript = as_dict(row.value), self.transcript
        transcript.move_to(row, transcript.reading.time(message.get("ts")), word(message.get("id")))
        blocks = list(dicts(message.get("content"))) or [{"type": "text", "text": message.get("content")}]
        marks = as_dict(message.get("metadata"))
        from_host = marks.get("displayRole") or marks.get("kind") or marks.get("userRunSpan") == 0
        for block in blocks:
            if block.get("type") == "tool_use":
                self._read_call(block)
            elif block.get("type") == "tool_result":
                self._read_result(block)
            elif from_host:
                read_content(transcript, "system", [block])
            elif message.get("role") == "user" and block.get("type") == "text":
                self._read_prompt(as_text(block.get("text")))
            else:
                read_content(transcript, "assistant", [block])

    def _read_prompt(self, text: str) -> None:
        if command := _SLASH_COMMAND.search(text):  # it holds the text of a workflow or a skill
            self.transcript.inject(text)
            self.transcript.aim(f"/{command[1]}")
        else:
            self.transcript.say(self._prompter, _TYPED.sub("", text))

    def _read_call(self, block: dict[str, Any]) -> None:
        id, tool, given = word(block.get("id")), word(block.get("name")) or "unknown", as_dict(block.get("input"))
        if tool in _SPEAKING:
            self.transcript.say("assistant", as_text(given.get(_SPEAKING[tool])))
        elif tool == "run_commands" and isinstance(given.get("commands"), list):  # each works or fails by itself
            self._batches[id] = len(given["commands"])
            for command in given["commands"]:
                self.transcript.call(id, tool, command if isinstance(command, dict) else {"command": command})
        else:
            self.transcript.call(id, tool, block.get("input"))

    def _read_result(self, block: dict[str, Any]) -> None:
        id, tool, refused = word(block.get("tool_use_id")), word(block.get("name")), block.get("is_error") is True
        if tool in _SPEAKING:
            if tool == "ask_question" and not refused:
                self.transcript.say(self._prompter, result_text(block.get("content")))
            return
        outcomes, commands = _outcomes(block.get("content")), self._batches.pop(id, 1)
        if len(outcomes) != commands:
            texts, failures = zip(*outcomes, strict=True)
            outcomes = [("\n".join(texts), any(failures))] * commands
        for text, failed in outcomes:
            self.transcript.answer(id, text, failed or refused, tool)


def _outcomes(content: object) -> list[tuple[str, bool]]:
    """The text of each operation in a result, and whether it failed. A single one is written as JSON text."""
    operations = content
    if as_text(content).startswith('{"query"'):
        with suppress(ValueError, RecursionError):
            operations = [json.loads(as_text(content))]
    found = [
        (result_text(each.get("result") or each.get("error")).strip(), each["success"] is False)
        for each in dicts(operations)
        if "success" in each
    ]
    return found or [(result_text(content), looks_failed(result_text(content)))]


def _place(folder: Path) -> tuple[str | None, str | None]:
    """The working folder and the branch."""
    with suppress(OSError, ValueError, RecursionError):
        details = as_dict(json.loads((folder / f"{folder.name}.json").read_bytes()))
        return word(details.get("cwd")), word(as_dict(as_dict(details.get("metadata")).get("git")).get("branch"))
    return None, None
