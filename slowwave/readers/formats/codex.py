"""Codex's rollouts."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER, fingerprint
from slowwave.readers.blocks import ROLES, label, looks_failed, read_content, result_text
from slowwave.readers.project import remote_name
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.threads import Threads
from slowwave.readers.transcript import Transcript

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})", re.MULTILINE)
_REFUSED = (
    *("apply_patch verification failed", "patch rejected", "exec command rejected", "exec_command failed", "aborted"),
    *("write_stdin failed", "unsupported call", "execution error", "failed to ", "failed in sandbox", "Script failed"),
)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_HOSTS_BLOCK = re.compile(r"<([a-z]+[_-][\w-]+)[ >].*</\1>", re.DOTALL)  # each release adds such elements
_HEADER = re.compile(r"(?:.{0,80}\n){0,3}?Wall time.*\n(?:.{0,80}\n){0,4}?Output:\n*")
_ECHOES = {"user_message": "user", "agent_message": "assistant"}


def matches(record: dict[str, Any]) -> bool:
    early = record.keys() >= {"id", "timestamp", "instructions"} or record == {"record_type": "state"}
    return record["type"] in _ROWS and "payload" in record if "type" in record else early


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
        if "payload" not in record and (kind or "id" in record):  # early rollouts: a bare header, then bare items
            kind, payload = "response_item" if kind else "session_meta", record
        if isinstance(place := record.get("ordinal"), int) and 0 < place < session.get("own_from", 0):
            return self.reading.skip("rows that a subagent inherited")
        if kind in ("session_meta", "turn_context") and (cwd := as_text(payload.get("cwd"))):
            session["folder"] = cwd
        if kind == "session_meta" and (git := as_dict(payload.get("git"))):
            session["branch"] = as_text(git.get("branch"))
            session["remote"] = remote_name(as_text(git.get("repository_url")))
        if kind == "session_meta" and "id" not in session:
            session["id"], session["customer"] = word(payload.get("id")), self.reading.customer(payload)
            session["delegated"] = not as_dict(payload.get("source")).keys().isdisjoint(("subagent", "internal"))
            if isinstance(own_from := payload.get("subagent_history_start_ordinal"), int):
                session["own_from"] = own_from
        name = session.get("id") or PurePath(self.reading.source).name.partition(".")[0]
        transcript = self.threads.get(
            name, session.get("customer"), speaker=self.reading.options.get("speaker") or OWNER
        )
        transcript.work_in(session.get("folder"), session.get("branch"), session.get("remote"))
        if "project" in session and "folder" not in session:  # a read that an earlier release began
            transcript.context = self.reading.context(session["project"])
        if kind == "session_meta" and not session.get("begun"):
            # A fork repeats its ancestors' rows at new times. Named from the first ancestor on, they get the same ids.
            transcript.chain = word(payload.get("forked_from_id")) or word(payload.get("id")) or name
            if payload.get("history_base") or session.get("own_from"):  # this one starts in the middle
                transcript.chain = fingerprint(name, record.get("timestamp"))
        transcript.move_to(row, self.reading.time(record.get("timestamp")))
        if kind == "response_item":
            self._read_item(transcript, payload)
        elif kind == "event_msg" and (role := _ECHOES.get(as_text(payload.get("type")))):
            if session.get("itemised"):
                self.reading.skip("second copies of messages")
            else:
                self._echoed.append(fingerprint(role, as_text(payload.get("message")).strip()))
                self._say(transcript, role, [{"text": payload.get("message")}], [])
        elif kind == "event_msg" and (ended := _ended_command(payload)):
            if ended.get("exit_code") not in (0, None) or ended.get("status") in ("failed", "declined"):
                transcript.fail(word(ended.get("call_id") or ended.get("id")))
        elif kind != "session_meta":
            self.reading.skip(f"{label(kind or record.get('record_type'))} rows")
        return None

    def _read_item(self, transcript: Transcript, item: dict[str, Any]) -> None:
        kind, call_id = as_text(item.get("type")), word(item.get("call_id"))
        if kind == "message" and (role := ROLES.get(as_text(item.get("role")))):
            self.session["itemised"] = True
            blocks = list(dicts(item.get("content"))) or [{"text": item.get("content")}]
            if (said := fingerprint(role, "".join(as_text(b.get("text")) for b in blocks).strip())) in self._echoed:
                self._echoed.remove(said)
                self.reading.skip("second copies of messages")
            else:
                kinds = as_dict(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
                self._say(transcript, role, blocks, kinds if isinstance(kinds, list) else [])
        elif kind.endswith("_output"):
            transcript.answer(call_id, *_result(item.get("output", item.get("tools"))))
        elif kind.endswith("_call"):
            self.session["begun"] = True
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            tool, namespace = word(item.get("name")) or kind.removesuffix("_call"), as_text(item.get("namespace"))
            transcript.call(call_id, tool, arguments, server=namespace if namespace.startswith("mcp__") else "")
            if kind == "web_search_call":  # run by the server, which reports only a status
                transcript.answer(call_id, "", item.get("status") == "failed", "web_search")
        else:
            self.reading.skip("thinking blocks" if kind == "reasoning" else f"{label(kind)} rows")

    def _say(self, transcript: Transcript, role: str, blocks: list[dict[str, Any]], kinds: list[object]) -> None:
        chain = transcript.chain
        if role == "user":
            role = "delegator" if self.session.get("delegated") else role
            # The host's blocks and the person's can share a message. Newer releases say which is which.
            for block, kind in zip(blocks, kinds if len(kinds) == len(blocks) else [None] * len(blocks), strict=True):
                _read_prompt(transcript, role, block, as_text(kind))
        else:
            read_content(transcript, role, blocks)
        if transcript.chain != chain:
            self.session["begun"] = True


def _ended_command(event: dict[str, Any]) -> dict[str, Any]:
    """Recent releases give a command's exit status only in an event, which comes before the call's result."""
    if event.get("type") == "item_completed" and as_dict(event.get("item")).get("type") == "CommandExecution":
        return as_dict(event["item"])
    return event if event.get("type") == "exec_command_end" else {}


def _read_prompt(transcript: Transcript, role: str, block: dict[str, Any], kind: str) -> None:
    text = as_text(block.get("text")).strip()
    if re.fullmatch(r"</?image\b[^>]*>", text):
        return
    if text.startswith(("#", "<")) and (request := _REQUEST.search(text)):  # after what the editor has open
        transcript.inject(text[: request.start()])
        transcript.say(role, text[request.end() :])
    elif text and not kind.startswith("user.") and ("." in kind or _HOSTS_BLOCK.fullmatch(text)):
        transcript.inject(text)
    else:
        read_content(transcript, role, [block])


def _result(output: object) -> tuple[str, bool]:
    """A shell's result is JSON text in older releases, and text under a header in newer ones."""
    if isinstance(output, str) and output.startswith('{"output"'):
        with suppress(ValueError):
            output = json.loads(output)
    if isinstance(output, dict) and ("output" in output or "content" in output):
        failed = as_dict(output.get("metadata")).get("exit_code") not in (0, None) or output.get("success") is False
        return result_text(output.get("output", output.get("content"))), failed
    text = result_text(output)
    if header := _HEADER.match(text):
        code = _EXIT.search(header[0])
        failed = text.startswith("Script failed") or (code is not None and code[1] != "0")
        # The header's timings differ each time, and would hide that two failures are the same.
        return text[header.end() :] or (code[0] if code else ""), failed
    if code := _EXIT.match(text):
        return text, code[1] != "0"
    return text, text.startswith(_REFUSED) or looks_failed(text)
