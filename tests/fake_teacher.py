"""A model's API on loopback: OpenAI's chat, embeddings and transcriptions, Anthropic's messages, and a search."""

import json
import threading
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from slowwave.text.terms import terms


@dataclass
class Raw:
    """A reply with more to it than its text. `body` replaces the whole document."""

    text: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    truncated: bool = False
    body: object = None


class Request(str):
    """The prompt, system part first. It also has `.path`, `.headers`, `.raw` (bytes) and `.json`."""


def bag_of_words(text):
    vector = [0.0] * 64
    for term in terms(text):
        vector[zlib.crc32(term.encode()) % 64] += 1
    return vector


@contextmanager
def fake_teacher(home, reply="", *, name="fake", embed=bag_of_words, **settings):
    """Adds [teachers.NAME] to the home's settings, and yields the list of requests.

    `reply` is text, a dict or list (sent as JSON text), a `Raw`, or a function from the `Request` to one of these.
    `embed` maps a text to its vector. Other keywords are settings; {server} in one stands for the fake's address.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = _read(self)
            requests.append(request)
            answer = reply(request) if callable(reply) else reply
            if not isinstance(answer, Raw):
                answer = Raw(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
            document = _document(request, answer, embed) if answer.body is None else answer.body
            body = document if isinstance(document, bytes) else json.dumps(document).encode()
            self.send_response(answer.status)
            for header, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        fields = {"base_url": "{server}/v1", "model": "any", **settings}
        section = "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
        add_settings(
            home, f"[teachers.{name}]\n" + section.replace("{server}", f"http://127.0.0.1:{server.server_port}")
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()


def add_settings(home, text):
    """Appends to slowwave.toml. A section that is already there is replaced."""
    home.mkdir(parents=True, exist_ok=True)
    path, header = home / "slowwave.toml", text.strip().splitlines()[0]
    sections = ("\n" + path.read_text(encoding="utf-8")).split("\n[") if path.exists() else [""]
    kept = [sections[0], *(section for section in sections[1:] if not f"[{section}".startswith(header))]
    path.write_text("\n[".join(kept) + f"\n{text}\n", encoding="utf-8")


def _read(handler):
    raw = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
    body = json.loads(raw) if handler.headers.get("Content-Type") == "application/json" else {}
    parts = [body["system"]] if "system" in body else []
    for content in (message["content"] for message in body.get("messages", [])):
        parts += [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
    request = Request("\n\n".join([*parts, *body.get("input", [])]))
    request.path, request.headers, request.raw, request.json = handler.path, handler.headers, raw, body
    return request


def _document(request, answer, embed):
    sent, received = len(request) // 4 + 1, len(answer.text) // 4 + 1
    if answer.status != 200:
        return {"error": {"message": answer.text}}
    if request.path.endswith("/embeddings"):
        rows = [{"index": place, "embedding": embed(text)} for place, text in enumerate(request.json["input"])]
        return {"data": rows, "usage": {"prompt_tokens": sent}}
    if request.path.endswith("/transcriptions"):
        return {"text": answer.text}
    if request.path.endswith("/messages"):
        return {
            "content": [{"type": "text", "text": answer.text}],
            "stop_reason": "max_tokens" if answer.truncated else "end_turn",
            "usage": {"input_tokens": sent, "output_tokens": received},
        }
    message = {"role": "assistant", "content": answer.text}
    return {
        "choices": [{"message": message, "finish_reason": "length" if answer.truncated else "stop"}],
        "usage": {"prompt_tokens": sent, "completion_tokens": received},
    }
