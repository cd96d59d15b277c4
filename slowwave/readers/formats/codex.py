"""Codex's rollouts."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER, fingerprint
from slowwave.readers.blocks import ROLES, label, looks_failed, read_content, result_text
from slowwave.readers.project import project_of
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.threads import Threads
from slowwave.readers.transcript import Transcript

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})", re.MULTILINE)
_REFUSED = ("apply_patch verification failed", "exec command rejected", "failed to ", "execution error", "aborted")
_REQUEST = "## My request for Codex:"
_ECHOES = {"user_message": "user", "agent_message": "assistant"}


def matches(record: dict[str, Any]) -> bool:
    return record.get("type") in _ROWS and "payload" in record


def read(rows: Iterable[Row], reading: Reading) -> None:
    rollout = _Rollout(reading)
    reading.each(rows, rollout.read_row)
    rollout.threads.close(session=rollout.session)


class _Rollout:
    def __init__(self, reading: Reading):
        self.reading, self.threads = reading, Threads(reading)
        self.session: dict[str, Any] = dict(reading.start.state.get("session", {}))
        self._echoed: list[str] = []

    def read_row(self, row: Row) -> None:
        record, session = as_dict(row.value), self.session
        kind, payload = record.get("type"), as_dict(record.get("payload"))
        if kind in ("session_meta", "turn_context") and (cwd := as_text(payload.get("cwd"))):
            session["project"] = project_of(cwd)
        if kind == "session_meta" and "id" not in session:
            session["id"], session["customer"] = word(payload.get("id")), self.reading.customer(payload)
            session["delegated"] = "subagent" in as_dict(payload.get("source"))
        name = session.get("id") or PurePath(self.reading.source).name.partition(".")[0]
        transcript = self.threads.get(
            name, session.get("customer"), speaker=self.reading.options.get("speaker") or OWNER
        )
        transcript.context = self.reading.context(session.get("project"))
        if kind == "session_meta" and not session.get("begun"):
            # A fork repeats its ancestors' rows at new times. Named from the first ancestor on, they get the same ids.
            transcript.chain = word(payload.get("forked_from_id")) or word(payload.get("id")) or name
        transcript.move_to(row, self.reading.time(record.get("timestamp")))
        if kind == "response_item":
            self._read_item(transcript, payload)
        elif kind == "event_msg" and (role := _ECHOES.get(as_text(payload.get("type")))):
            if session.get("itemised"):
                self.reading.skip("second copies of messages")
            else:
                self._echoed.append(fingerprint(role, as_text(payload.get("message")).strip()))
                self._say(transcript, role, [{"text": payload.get("message")}])
        elif kind != "session_meta":
            self.reading.skip(f"{label(kind)} rows")

    def _read_item(self, transcript: Transcript, item: dict[str, Any]) -> None:
        kind, call_id = as_text(item.get("type")), word(item.get("call_id"))
        if kind == "message" and (role := ROLES.get(as_text(item.get("role")))):
            self.session["itemised"] = True
            blocks = list(dicts(item.get("content"))) or [{"text": item.get("content")}]
            if (said := fingerprint(role, "".join(as_text(b.get("text")) for b in blocks).strip())) in self._echoed:
                self._echoed.remove(said)
                self.reading.skip("second copies of messages")
            else:
                self._say(transcript, role, blocks)
        elif kind.endswith("_call_output"):
            transcript.answer(call_id, *_result(item.get("output")))
        elif kind.endswith("_call"):
            self.session["begun"] = True
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            transcript.call(call_id, word(item.get("name")) or kind.removesuffix("_call"), arguments)
            if kind == "web_search_call":  # run by the server, which reports only a status
                transcript.answer(call_id, "", item.get("status") == "failed", "web_search")
        else:
            self.reading.skip("thinking blocks" if kind == "reasoning" else f"{label(kind)} rows")

    def _say(self, transcript: Transcript, role: str, blocks: list[dict[str, Any]]) -> None:
        chain = transcript.chain
        if role != "user":
            read_content(transcript, role, blocks)
        for block in blocks if role == "user" else ():  # the host's blocks and the person's can share a message
            if (text := as_text(block.get("text"))).startswith("# ") and _REQUEST in text:
                editor, _, request = text.partition(_REQUEST)
                transcript.inject(editor)
                block = {"text": request}
            if not re.fullmatch(r"</?image\b[^>]*>", text):
                read_content(transcript, "delegator" if self.session.get("delegated") else "user", [block])
        if transcript.chain != chain:
            self.session["begun"] = True


def _result(output: object) -> tuple[str, bool]:
    """A shell's result is JSON text in older releases, and text under a header in newer ones."""
    if isinstance(output, str) and output.startswith('{"output"'):
        with suppress(ValueError):
            output = json.loads(output)
    if isinstance(output, dict) and ("output" in output or "content" in output):
        failed = as_dict(output.get("metadata")).get("exit_code") not in (0, None) or output.get("success") is False
        return result_text(output.get("output", output.get("content"))), failed
    text = result_text(output)
    header, found, rest = text[:400].partition("Output:\n")
    if code := _EXIT.search(header):
        # The header's timings differ each time, and would hide that two failures are the same.
        return text[len(header) + len(found) :] if found and rest else code[0] if found else text, code[1] != "0"
    return text, text.startswith(_REFUSED) or looks_failed(text)
