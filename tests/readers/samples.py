"""Small files in each format, built around one thing that the person says."""

import json

from support import snapshot_of

AT = "2025-03-14T09:30:00Z"


def stored(memory, where="origin <> 'system'"):
    return snapshot_of(memory).select(where, derived=False, any_time=True)


def words(memory, origin="person"):
    return [item.text for item in stored(memory, f"origin = '{origin}' AND kind IN ('message', 'note')")]


def calls(memory):
    found = sorted(stored(memory, "kind = 'tool_call'"), key=lambda call: call.body["step"])
    return [(call.key, call.text, call.body["failed"]) for call in found]


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def document(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


def claude(uuid, type, content, at=AT, **more):
    message = {"role": type, "content": content}
    return {
        "type": type,
        "uuid": uuid,
        "sessionId": "s1",
        "timestamp": at,
        "cwd": "/srv/kiln",
        "message": message,
    } | more


def use(id, name, **input):
    return {"type": "tool_use", "id": id, "name": name, "input": input}


def result(id, content, **more):
    return {"type": "tool_result", "tool_use_id": id, "content": content, **more}


def codex(row_type, at=AT, /, **payload):
    return {"timestamp": at, "type": row_type, "payload": payload}


def codex_said(role, text, at=AT):
    echo = {"user": "user_message", "assistant": "agent_message"}[role]
    item = codex("response_item", at, type="message", role=role, content=[{"type": "input_text", "text": text}])
    return [item, codex("event_msg", at, type=echo, message=text)]


def claw(id, role, content, at=AT, **more):
    return {"type": "message", "id": id, "timestamp": at, "message": {"role": role, "content": content, **more}}


def node(parent, role, text, at=1741944600, **more):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content} | more}


def span(trace, second=0, fields=None, **more):
    def value(given):
        return {"stringValue": given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)}

    start = (1741944600 + second) * 10**9
    attributes = [{"key": key, "value": value(given)} for key, given in (fields or {}).items()]
    times = {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + 10**8)}
    return {"traceId": trace, **times, "attributes": attributes, **more}


def turn(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def otlp(*spans, resource=()):
    return {"resourceSpans": [{"resource": {"attributes": list(resource)}, "scopeSpans": [{"spans": list(spans)}]}]}


def samples(text, at=AT):
    """Each format's file name and content."""
    mapping = {"a": node(None, "user", text, at)}
    spanned = span("t", fields={"gen_ai.input.messages": [turn("user", text)]}) | {"startTimeUnixNano": at}
    return {
        "native": ("a.jsonl", lines({"type": "message", "at": at, "text": text}, {"type": "task", "action": "x"})),
        "claude-code": ("a.jsonl", lines({"type": "summary"}, claude("u", "user", text, at))),
        "codex": ("a.jsonl", lines(codex("session_meta", at, id="s"), *codex_said("user", text, at))),
        "openclaw": ("a.jsonl", lines({"type": "session", "id": "s"}, claw("a", "user", text, at))),
        "messages": ("a.json", document([{"role": "user", "content": text, "timestamp": at}])),
        "chatgpt": ("a.json", document([{"id": "c", "current_node": "a", "mapping": mapping}])),
        "mem0": ("a.json", document({"results": [{"id": "m", "memory": text, "created_at": at}]})),
        "otel": ("a.json", document(otlp(spanned))),
        "csv": ("a.csv", f'date,speaker,text\n"{at}",mei,"{text}"\n'),
        "markdown": ("a.md", f'---\ndate: "{at}"\n---\n\n{text}\n'),
        "text": ("a.txt", f"---\ndate: {at}\n---\n{text}\n"),
    }


FORMATS = list(samples(""))
