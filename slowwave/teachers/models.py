"""Models behind the OpenAI-compatible and Anthropic APIs."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.teachers.http import Endpoint, HttpError
from slowwave.teachers.tool import Output, Request, TeacherError

Json = dict[str, Any]
_SMALLEST_WINDOW, _MOST_CHARACTERS_A_TOKEN = 1000, 6
_STOPS: dict[str, Literal["truncated", "refused"]] = {
    "length": "truncated",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "content_filter": "refused",
    "refusal": "refused",
}


class _Model:
    def __init__(self, name: str, settings: TeacherSettings, variables: Mapping[str, str]):
        self.name, self.settings, self.kind = name, settings, settings.kind
        self.endpoint = Endpoint(name, settings, variables)
        self.takes_schemas = True

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError):
            message = f'Teacher "{self.name}" did not answer as the {self.settings.api} API does.'
            raise TeacherError(message, status="babble") from None

    def gave_up_schemas(self, request: Request, error: HttpError) -> bool:
        """Not every server can enforce a schema. The prompt holds it too, and the reply is checked either way."""
        blamed = any(word in error.detail.lower() for word in ("schema", "format", "output_config", "grammar"))
        if request.schema and self.takes_schemas and error.code in (400, 422) and blamed:
            self.takes_schemas = False
            return True
        return False


class OpenAI(_Model):
    def __init__(self, name: str, settings: TeacherSettings, variables: Mapping[str, str]):
        super().__init__(name, settings, variables)
        self.limit_field = "max_tokens"  # what most servers know; OpenAI's reasoning models insist on another name

    def call(self, request: Request) -> Output:
        if self.kind == "speech":
            return self._transcribe(request)
        try:
            reply = self.endpoint.post("/chat/completions", json=self._body(request))
        except HttpError as error:
            if error.code == 400 and self.limit_field == "max_tokens" and "max_completion_tokens" in error.detail:
                self.limit_field = "max_completion_tokens"
            elif not self.gave_up_schemas(request, error):
                raise
            return self.call(request)
        with self.reading():
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            content = choice["message"].get("content") or ""
            stopped = _STOPS.get("refusal" if choice["message"].get("refusal") else choice.get("finish_reason"))
            text = content if isinstance(content, str) else _joined(content)
            self._require_whole_prompt(request, _count(usage, "prompt_tokens"))
            return Output(text, _count(usage, "prompt_tokens"), _count(usage, "completion_tokens"), stopped)

    def _require_whole_prompt(self, request: Request, read: int | None) -> None:
        """Ollama cuts a prompt to its context window without a word. Only its count of tokens shows that."""
        characters = len(request.prompt) + len(request.system or "")
        if read and read >= _SMALLEST_WINDOW and characters > read * _MOST_CHARACTERS_A_TOKEN:
            raise TeacherError(
                f'Teacher "{self.name}" read only {read:,} tokens of a prompt of {characters:,} characters. '
                "Raise its server's context length, or lower consolidate.batch_characters.",
                status="truncated",
            )

    def _body(self, request: Request) -> Json:
        content: str | list[Json] = request.prompt
        if media := request.media:
            url = f"data:{media.type};base64,{b64encode(media.data).decode()}"
            content = [{"type": "text", "text": request.prompt}, {"type": "image_url", "image_url": {"url": url}}]
        messages: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {"model": self.settings.model, "messages": [*messages, {"role": "user", "content": content}]}
        if request.schema and self.takes_schemas:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": _closed(request.schema, strict=True), "strict": True},
            }
        return {**body, **self.settings.options, self.limit_field: request.max_tokens}

    def _transcribe(self, request: Request) -> Output:
        if request.media is None:
            raise TeacherError(f'Teacher "{self.name}" needs a recording.')
        upload = {"file": (f"recording{request.media.suffix}", request.media.data, request.media.type)}
        fields = {"model": self.settings.model, **self.settings.options}
        reply = self.endpoint.post("/audio/transcriptions", files=upload, data=fields)
        with self.reading():
            usage = reply.get("usage") or {}
            return Output(reply["text"].strip(), _count(usage, "input_tokens"), _count(usage, "output_tokens"))

    def embed(self, texts: Sequence[str]) -> tuple[list[list[float]], int | None]:
        """A vector for each text, and the tokens used."""
        body = {"model": self.settings.model, "input": list(texts), **self.settings.options}
        reply = self.endpoint.post("/embeddings", json=body)
        with self.reading():
            by_place = {row.get("index", place): row["embedding"] for place, row in enumerate(reply["data"])}
            vectors = [[float(number) for number in by_place[place]] for place in range(len(texts))]
            return vectors, _count(reply.get("usage") or {}, "prompt_tokens")


class Anthropic(_Model):
    def call(self, request: Request) -> Output:
        versioned = (self.settings.base_url or "").rstrip("/").endswith("/v1")
        try:
            reply = self.endpoint.post("/messages" if versioned else "/v1/messages", json=self._body(request))
        except HttpError as error:
            if not self.gave_up_schemas(request, error):
                raise
            return self.call(request)
        with self.reading():
            usage, stopped = reply.get("usage") or {}, _STOPS.get(reply.get("stop_reason"))
            return Output(
                _joined(reply["content"]), _count(usage, "input_tokens"), _count(usage, "output_tokens"), stopped
            )

    def _body(self, request: Request) -> Json:
        content: list[Json] = [{"type": "text", "text": request.prompt}]
        if media := request.media:
            source = {"type": "base64", "media_type": media.type, "data": b64encode(media.data).decode()}
            content.insert(0, {"type": "image", "source": source})
        body: Json = {"model": self.settings.model, "messages": [{"role": "user", "content": content}]}
        if request.system:
            body["system"] = request.system
        body |= {**self.settings.options, "max_tokens": request.max_tokens}
        if request.schema and self.takes_schemas:
            form = {"type": "json_schema", "schema": _closed(request.schema)}
            body["output_config"] = {**body.get("output_config", {}), "format": form}  # options may set its effort
        return body


_UNENFORCED = {
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "default",
}


def _closed(schema: Any, strict: bool = False) -> Any:
    """Objects with no further properties, and no bounds. OpenAI also wants every field required."""
    if isinstance(schema, list):
        return [_closed(inner, strict) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {
        word: {name: _closed(part, strict) for name, part in inner.items()}
        if word in ("properties", "$defs")
        else _closed(inner, strict)
        for word, inner in schema.items()
        if word not in _UNENFORCED
    }
    if strict and "properties" in closed:
        closed["required"] = list(closed["properties"])
    return {**closed, "additionalProperties": False} if "properties" in closed else closed


def _joined(blocks: list[Json]) -> str:
    return "".join(block["text"] for block in blocks if block.get("type") == "text")


def _count(usage: Json, name: str) -> int | None:
    """A server that reports nothing, or zero, must not make the budget endless."""
    number = usage.get(name)
    return number if isinstance(number, int) and number > 0 else None
