"""Claude Code's transcripts. Standard library only: the capture hook uses it."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, read_content, result_text
from slowwave.readers.origins import command_in
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.threads import Threads

_BOOKKEEPING = ("summary", "file-history-snapshot")
_PASTED = re.compile(r"<pasted_content\b[^<>\n]{0,100}>\n?((?:(?!</pasted_content)[\s\S])*+)(?:</pasted_content.*?>)?")
_FEEDBACK = "To tell you how to proceed, the user said:"


def matches(record: dict[str, Any]) -> bool:
    spoken = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
    return spoken or ("type" in record and "sessionId" in record) or record.get("type") in _BOOKKEEPING


def read(rows: Iterable[Row], reading: Reading) -> None:
    threads, seen = Threads(reading), set[int]()
    speaker = reading.options.get("speaker") or OWNER

    def read_row(row: Row) -> None:
        record = as_dict(row.value)
        role, content = _speech(record)
        if role is None:
            return reading.skip(f"{label(record.get('type'))} rows")
        if (uuid := word(record.get("uuid"))) and hash(uuid) in seen:
            return reading.skip("rows that a resumed session repeats")
        seen.add(hash(uuid))
        conversation = word(record.get("sessionId")) or PurePath(reading.source).stem
        if record.get("isSidechain"):
            conversation += f"/{word(record.get('agentId')) or 'sidechain'}"
        transcript = threads.get(conversation, reading.customer(record), speaker=speaker)
        transcript.move_to(row, reading.time(record.get("timestamp")), uuid)
        if cwd := as_text(record.get("cwd")):
            transcript.work_in(cwd, as_text(record.get("gitBranch")))
        read_content(transcript, role, _quoting_pastes(content) if role == "user" else content)
        if role == "user" and (command := command_in(as_text(content))):
            transcript.aim(command)
        if role == "user" and record.get("toolDenialKind") == "user-rejected":
            transcript.say(role, _feedback(content))
        return None

    reading.each(rows, read_row)
    threads.close()


def _speech(record: dict[str, Any]) -> tuple[str | None, object]:
    """Whose words the row holds, and the words. Many rows of type user are not the person's."""
    kind, content = record.get("type"), as_dict(record.get("message")).get("content")
    if kind == "assistant":
        stand_in = record.get("isApiErrorMessage") or as_dict(record.get("message")).get("model") == "<synthetic>"
        return "system" if stand_in else "assistant", content
    flags = record
    if as_dict(record.get("attachment")).get("type") == "queued_command":  # typed while the agent was working
        flags = record | record["attachment"]
        content = flags.get("prompt")
    elif kind != "user":
        return None, None
    human = as_dict(flags.get("origin")).get("kind") in (None, "human") and flags.get("commandMode") in (None, "prompt")
    if flags.get("isMeta") or flags.get("isCompactSummary") or flags.get("promptSource") == "system" or not human:
        return "system", content
    return "delegator" if flags.get("isSidechain") else "user", content


def _quoting_pastes(content: object) -> object:
    """What was pasted beside a request may be anyone's words, so it becomes a quotation. Alone, it is the request."""
    if isinstance(content, list):
        return [each | {"text": _quoting_pastes(each["text"])} if "text" in as_dict(each) else each for each in content]
    if not isinstance(content, str) or "<pasted_content" not in content:
        return content
    mark = "> " if _PASTED.sub("", content).strip() else ""
    return _PASTED.sub(lambda found: "".join(mark + line for line in found[1].splitlines(True)), content)


def _feedback(content: object) -> str:
    """What the person typed on refusing a tool call. The host puts it inside the call's result."""
    results = "".join(result_text(block.get("content")) for block in dicts(content))
    return results.partition(_FEEDBACK)[2].partition("\n\nNote: The user's next message")[0]
