"""OpenTelemetry's GenAI spans and events, as OTLP JSON.

Spans arrive in the order in which they end, mixed across conversations, so they are first sorted in a temporary
database. Each model call repeats the history; only what is new in it is kept.
"""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Any, NamedTuple

from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint
from slowwave.model.times import from_micros, to_micros
from slowwave.readers.blocks import ROLES, label, looks_failed, result_text
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, first_word, word
from slowwave.readers.transcript import Transcript

_SCHEMA = """
CREATE TABLE moments (thread, named, time, phase, line, before, after, about, parts, copy UNIQUE);
CREATE TABLE threads (thread PRIMARY KEY, conversation);
"""
_EVENT = re.compile(r"gen_ai\.(?:(system|user|assistant|tool)\.message|choice)")
_SPOKEN = ("user", "assistant", "call")
_INPUT, _OUTPUT, _TOOL = range(3)
_SORTED = (
    "SELECT conversation, time, phase, line, thread, about, parts FROM moments JOIN threads USING (thread) "
    "ORDER BY conversation, time, moments.rowid"
)


class _Part(NamedTuple):
    kind: str  # a role, "call" or "result"
    content: Any
    call_id: str | None = None
    tool: str | None = None
    failed: bool = False

    @property
    def key(self) -> str:
        return fingerprint(self.kind, self.call_id or (self.tool if self.kind == "call" else self.content))


def matches(record: dict[str, Any]) -> bool:
    return (
        "traceId" in record
        or "trace_id" in as_dict(record.get("context"))
        or ("attributes" in record and any(name.endswith("UnixNano") for name in record))
    )


def read(rows: Iterable[Row], reading: Reading) -> None:
    with closing(sqlite3.connect("")) as db:
        db.executescript(_SCHEMA)
        insert = "INSERT OR IGNORE INTO moments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        logged = _LoggedCalls()

        def store(row: Row) -> None:
            moments = list(_moments(row, reading))
            if db.executemany(insert, moments).rowcount < len(moments):
                reading.skip("second copies of messages")
            reading.hold()

        reading.each(rows, lambda row: reading.hold() if logged.take(row) else store(row))
        reading.each(logged.spans.values(), store)
        db.executemany("INSERT INTO threads VALUES (?, ?)", _conversations(db).items())
        for name, moments in groupby(db.execute(_SORTED), key=lambda moment: moment[0]):
            replay = None
            for _, time, phase, line, thread, about, parts in moments:
                replay = replay or _Replay(reading, json.loads(name)[0], *json.loads(about))
                replay.play(line, time, phase, thread, [_Part(*part) for part in json.loads(parts)])
            if replay:
                replay.close()


def _value(value: object) -> Any:
    """OTLP wraps each value in an object that names its type."""
    for kind, inner in as_dict(value).items():
        if kind == "arrayValue":
            return [_value(each) for each in dicts(as_dict(inner).get("values"))]
        return _attributes(as_dict(inner).get("values")) if kind == "kvlistValue" else inner
    return None


def _attributes(given: object) -> dict[str, Any]:
    return as_dict(given) or {as_text(each.get("key")): _value(each.get("value")) for each in dicts(given)}


class _LoggedCalls:
    """The official instrumentation logs each message of a call as an event. This puts them back into one span."""

    def __init__(self) -> None:
        self.spans: dict[str, Row] = {}

    def take(self, row: Row) -> bool:
        record = as_dict(row.value)
        fields = _attributes(record.get("attributes"))
        if not (event := _EVENT.fullmatch(as_text(record.get("eventName") or fields.get("event.name")))):
            return False
        time = word(record.get("timeUnixNano")) not in (None, "0") and record["timeUnixNano"]
        time = time or record.get("observedTimeUnixNano")
        start = record | {"startTimeUnixNano": time, "attributes": fields}
        span = self.spans.setdefault(
            str([record.get("traceId"), record.get("spanId")]), row._replace(value=start)
        ).value
        span["endTimeUnixNano"], body = time, as_dict(_value(record.get("body")))
        side, message = ("input", body) if event[1] else ("output", as_dict(body.get("message")))
        parts = [{"type": "text", "content": message["content"]}] if message.get("content") else []
        if event[1] == "tool":
            parts = [{"type": "tool_call_response", "id": message.get("id"), "response": message.get("content")}]
        for call in dicts(message.get("tool_calls")):
            parts.append({**as_dict(call.get("function")), "type": "tool_call", "id": call.get("id")})
        if parts:
            name = f"gen_ai.{side}.messages"
            span["attributes"][name] = [
                *dicts(span["attributes"].get(name)),
                {"role": event[1] or "assistant", "parts": parts},
            ]
        return True


def _as_otlp(span: dict[str, Any]) -> dict[str, Any]:
    """The SDK's console exporter has names of its own."""
    if not (trace := as_dict(span.get("context")).get("trace_id")):
        return span
    status = as_dict(span.get("status"))
    return span | {
        "traceId": trace,
        "startTimeUnixNano": span.get("start_time"),
        "endTimeUnixNano": span.get("end_time"),
        "status": {"code": f"STATUS_CODE_{status.get('status_code')}", "message": status.get("description")},
    }


def _moments(row: Row, reading: Reading) -> Iterator[tuple[object, ...]]:
    span = _as_otlp(as_dict(row.value))
    fields: dict[str, Any] = {}
    for holder in (as_dict(span.get("resource")), *dicts(span.get("events")), span):
        fields |= _attributes(holder.get("attributes"))
    start = (
        reading.time(span.get("startTimeUnixNano") or span.get("timeUnixNano") or span.get("observedTimeUnixNano"))
        or reading.undated
    )
    end = reading.time(span.get("endTimeUnixNano")) or start
    asked, said = (list(_parts(fields, f"gen_ai.{side}.messages", reading)) for side in ("input", "output"))
    system = [_Part("system", part.get("content")) for part in _listed(fields, "gen_ai.system_instructions")]
    phases = [(_INPUT, start, system + asked), (_OUTPUT, end, said)]
    if tool := word(fields.get("gen_ai.tool.name")):
        failed = "error.type" in fields or as_dict(span.get("status")).get("code") in (2, "2", "STATUS_CODE_ERROR")
        result = fields.get("gen_ai.tool.call.result")
        if result is None and failed:
            result = as_dict(span.get("status")).get("message") or fields.get("error.type")
        call = _Part("call", fields.get("gen_ai.tool.call.arguments"), word(fields.get("gen_ai.tool.call.id")), tool)
        phases = [(_TOOL, start, [call, call._replace(kind="result", content=result, failed=failed)])]
    elif not asked and not said:
        reading.skip("spans that record no content")
    customer, user = reading.customer(fields), first_word(fields, "user.id", "enduser.id", "user.name")
    named = first_word(fields, "gen_ai.conversation.id", "session.id")
    thread = json.dumps([word(span.get("traceId")) or named or fingerprint(span), named, customer])
    about = json.dumps([customer, user])
    # A call that carries on a history repeats what the model last said or asked for.
    history = [part for part in asked if part.kind in _SPOKEN]
    ends = [place + 1 for place, part in enumerate(history) if part.kind != "user"]
    before = _history(about, history[: ends[-1]]) if ends else None
    after = _history(about, history + [part for part in said if part.kind in _SPOKEN])
    for phase, time, parts in phases:
        if parts:
            # A call's content may be both in its span and in a log record that names the span.
            copy = fingerprint(thread, span["spanId"], phase, parts) if span.get("spanId") else None
            yield thread, bool(named), to_micros(time), phase, row.line, before, after, about, json.dumps(parts), copy


def _history(about: str, parts: list[_Part]) -> str:
    """Its words, and the call that it ends with. Earlier calls may have been trimmed from it."""
    words = [(part.kind, part.content) for part in parts if part.kind != "call"]
    return fingerprint(about, words, [part.key for part in parts[-1:] if part.kind == "call"])


def _listed(fields: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    given = fields.get(name)
    if isinstance(given, str) and given:
        try:
            given = json.loads(given)
        except ValueError:
            if name.endswith("messages"):
                raise BadInputError(f"{name} is not JSON; the exporter may have cut it short") from None
            given = [{"content": given}]
    return dicts(given)


def _parts(fields: dict[str, Any], name: str, reading: Reading) -> Iterator[_Part]:
    for message in _listed(fields, name):
        role = ROLES.get(as_text(message.get("role")).lower(), "assistant")
        for part in dicts(message.get("parts") or [{"type": "text", "content": message.get("content")}]):
            kind, call_id = part.get("type"), word(part.get("id"))
            if kind == "text":
                yield _Part(role, as_text(part.get("content")).strip())
            elif kind in ("tool_call", "server_tool_call"):
                yield _Part("call", part.get("arguments"), call_id, word(part.get("name")) or "unknown")
            elif kind in ("tool_call_response", "server_tool_call_response"):
                yield _Part("result", part.get("response", part.get("result")), call_id)
            else:
                reading.skip("thinking blocks" if kind == "reasoning" else f"{label(kind)} blocks")


def _conversations(db: sqlite3.Connection) -> dict[str, str]:
    """Each thread's conversation: the one that its trace names, else the one whose history it carries on."""
    named: dict[tuple[str, str], str] = {}
    for (thread,) in db.execute("SELECT DISTINCT thread FROM moments WHERE named"):
        trace, name, customer = json.loads(thread)
        named.setdefault((trace, customer), name)
    found: dict[str, str] = {}
    endings: defaultdict[str, list[str]] = defaultdict(list)
    for thread, phase, before, after in db.execute("SELECT thread, phase, before, after FROM moments ORDER BY time"):
        if thread not in found:
            trace, name, customer = json.loads(thread)
            name = name or named.get((trace, customer))
            carried = endings[before].pop() if not name and endings.get(before) else None
            found[thread] = carried or json.dumps([name or trace, customer])
        if phase == _OUTPUT and found[thread] not in endings[after]:
            endings[after].append(found[thread])
    return found


class _Replay:
    """One conversation's moments in order of time."""

    def __init__(self, reading: Reading, name: str, customer: str | None, user: str | None):
        speaker = user or reading.options.get("speaker") or customer
        self._transcript = Transcript(reading, name, speaker=speaker, customer=customer)
        self._seen: Counter[str] = Counter()
        self._last: tuple[str, str] = ("", "")  # the latest part, and its thread
        self._open: list[_Part] = []  # calls with no result yet; one that a span has reported is held as a result

    def play(self, line: int, time: int, phase: int, thread: str, parts: list[_Part]) -> None:
        counts: Counter[str] = Counter()
        for place, part in enumerate(parts):
            newest = phase != _INPUT or place == len(parts) - 1
            self._transcript.move_to(Row(line, 0, None), from_micros(time), exact=newest)
            if phase == _TOOL:
                return self._ran(*parts)
            counts[part.key] += 1
            # The same words said again: a reply, or a prompt that follows the latest part or opens a new trace.
            follows = parts[place - 1].key == self._last[0] if place else thread != self._last[1]
            again = phase == _OUTPUT or (newest and part.kind == "user" and follows)
            if counts[part.key] > self._seen[part.key] or (again and part.key != self._last[0]):
                self._add(part)
                self._last = (part.key, thread)
        return None

    def _add(self, part: _Part) -> None:
        self._seen[part.key] += 1
        if part.kind == "call":
            self._transcript.call(part.call_id, part.tool or "unknown", part.content)
            self._open.append(part)
        elif part.kind != "result":
            self._transcript.say(part.kind, as_text(part.content))
        elif call := next((call for call in self._open if part.call_id in (None, call.call_id)), None):
            self._answer(call, result_text(part.content), call.failed)

    def _ran(self, call: _Part, result: _Part) -> None:
        """A tool's own span. It knows whether the call failed, and often not what it returned."""
        asked = (each for each in self._open if each.kind == "call" and each.tool == call.tool)
        if not (found := next((each for each in asked if call.call_id in (None, each.call_id)), None)):
            self._add(found := call)
        if result.content is None:
            self._open[self._open.index(found)] = found._replace(kind="result", failed=result.failed)
        else:
            self._answer(found, result_text(result.content), result.failed)

    def _answer(self, call: _Part, text: str, failed: bool) -> None:
        self._open.remove(call)
        self._transcript.answer(call.call_id, text, failed or looks_failed(text), call.tool)

    def close(self) -> None:
        for call in [call for call in self._open if call.kind == "result"]:
            self._answer(call, "", call.failed)
        self._transcript.close()
