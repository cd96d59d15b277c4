from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from slowwave.model.report import Strict

Kind = Literal["chat", "code", "vision", "speech", "embedding", "search", "documents", "python"]
_OWN_FIELD = {"search": "url", "documents": "path", "python": "function"}


class Teacher(Strict):
    """The [teachers.NAME] section."""

    kind: Kind = Field("chat", description="chat, code, vision, speech, embedding, search, documents or python.")
    api: Literal["openai", "anthropic", "command"] = Field(
        "openai", description="How a model is reached: openai, anthropic, or command, which `command` implies."
    )
    base_url: str | None = Field(None, description="The API's address, such as http://127.0.0.1:8080/v1.")
    model: str | None = Field(None, description="The model's name.")
    api_key_env: str | None = Field(
        None, pattern=r"^[A-Za-z_]\w*$", description="The environment variable that holds the key, if one is needed."
    )
    command: list[str] = Field(
        [], description="A program and its arguments. It gets the prompt on stdin, or in place of {prompt}."
    )
    variables: list[str] = Field([], description="Variables that the program needs, which are kept for a timer.")
    url: str | None = Field(None, description="Of a search teacher: an address that returns JSON, with {query} in it.")
    results: str = Field("results", description="Of a search teacher: the dotted path to the list in that JSON.")
    key_header: str | None = Field(None, description="The header that carries the key, if it is not the API's usual.")
    path: str | None = Field(None, description="Of a documents teacher: a file or folder, relative to the home.")
    function: str | None = Field(
        None, pattern=r"^[\w.]+:[\w.]+$", description="Of a python teacher: module:function, from text to text."
    )
    role: Literal["answer", "judge", "cycle"] = Field(
        "answer", description="What ask and think use it for: to answer, to judge answers, or (cycle) not at all."
    )
    timeout: float = Field(120, gt=0, description="Seconds that one attempt may take.")
    retries: int = Field(3, ge=0, le=10, description="Further attempts when the server is busy or unreachable.")
    max_wait: float = Field(60, ge=0, description="The longest Retry-After, in seconds, that is waited out.")
    max_output_tokens: int = Field(16_000, ge=1, description="The longest reply, with any reasoning before it.")
    max_tokens: int = Field(200_000, ge=0, description="The token budget of one piece of work that sets none itself.")
    max_calls: int = Field(500, ge=0, description="The most calls in one piece of work, such as a step of a cycle.")
    input_price: Annotated[float, Field(ge=0, description="The cost of a million tokens sent, for the log.")] = 0
    output_price: Annotated[float, Field(ge=0, description="The cost of a million tokens received.")] = 0
    call_price: Annotated[float, Field(ge=0, description="The cost of one call.")] = 0
    options: dict[str, JsonValue] = Field({}, description="Added to each request's body, such as temperature.")

    @model_validator(mode="before")
    @classmethod
    def _a_command_is_its_own_api(cls, given: Any) -> Any:
        return {"api": "command", **given} if isinstance(given, dict) and given.get("command") else given

    @field_validator("base_url", "url")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it must be an address that starts with http:// or https://")
        return url

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needed = ["command"] if self.api == "command" else ["base_url", "model"]
        if missing := [
            name for name in ([_OWN_FIELD[self.kind]] if self.kind in _OWN_FIELD else needed) if not getattr(self, name)
        ]:
            raise ValueError(f"this teacher needs {' and '.join(missing)}")
        if self.kind == "search" and "{query}" not in (self.url or ""):
            raise ValueError("url must hold {query}")
        if self.kind == "embedding" and self.api != "openai":
            raise ValueError("embeddings need the openai API")
        if self.kind == "speech" and self.api == "anthropic":
            raise ValueError("speech needs the openai API or a command")
        if self.kind in ("vision", "speech") and self.api == "command" and "{file}" not in self.command:
            raise ValueError("command must have an argument {file}, for the image or the recording")
        return self
