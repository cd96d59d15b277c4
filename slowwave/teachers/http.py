"""HTTP for teachers: one deadline an attempt, a cap on the reply's size, and retries that honour Retry-After."""

import json
import os
import random
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from slowwave.model.report import one_line
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.model.times import now
from slowwave.teachers.tool import TeacherError, TimedOutError
from slowwave.text.credentials import redact

_MOST_BYTES = 32_000_000
_BUSY = {408, 409, 425, 429, 500, 502, 503, 504, 529}
_HINTS = {401: "check api_key_env", 403: "check api_key_env", 404: "check base_url and model"}


class HttpError(TeacherError):
    def __init__(
        self, message: str, *, code: int = 0, again: bool = False, after: float | None = None, detail: str = ""
    ):
        super().__init__(message, detail=detail)
        self.code, self.again, self.after = code, again, after


@dataclass(frozen=True)
class Endpoint:
    name: str
    settings: TeacherSettings
    variables: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

    def send(self, method: str, url: str, **content: Any) -> Any:
        """The reply's JSON."""
        return Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, HttpError) and error.again),
            stop=stop_after_attempt(self.settings.retries + 1),
            wait=_pause,
            reraise=True,
        )(self._attempt, method, url, content)

    def post(self, path: str, **content: Any) -> Any:
        base = urlsplit(self.settings.base_url or "")
        return self.send("POST", base._replace(path=base.path.rstrip("/") + path).geturl(), **content)

    def _key(self) -> str | None:
        variable = self.settings.api_key_env
        key = self.variables.get(variable, "").strip() if variable else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise TeacherError(f'Teacher "{self.name}" needs a key in the environment variable {variable}.')
        return key

    def _headers(self) -> dict[str, str]:
        anthropic = self.settings.api == "anthropic"
        headers = {"anthropic-version": "2023-06-01"} if anthropic else {}
        if key := self._key():
            own = self.settings.key_header or ("x-api-key" if anthropic else None)
            headers |= {own: key} if own else {"Authorization": f"Bearer {key}"}
        return headers

    def _client(self, url: str) -> httpx.Client:
        local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")  # never through a proxy
        headers = self._headers()
        try:
            return httpx.Client(
                headers=headers, timeout=self.settings.timeout, verify=_certificates(), trust_env=not local
            )
        except (ImportError, ValueError, OSError) as error:
            message = f'Teacher "{self.name}" cannot use the proxy or the certificates that the environment names.'
            raise TeacherError(message, detail=redact(str(error))) from None

    def _attempt(self, method: str, url: str, content: dict[str, Any]) -> Any:
        who, timeout = f'Teacher "{self.name}"', self.settings.timeout
        deadline, body = time.monotonic() + timeout, bytearray()
        try:
            with self._client(url) as client, client.stream(method, url, **content) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:  # httpx's own limit starts again with every byte
                        raise httpx.ReadTimeout("")
                    if len(body) > _MOST_BYTES:
                        raise TeacherError(f"{who} sent over {_MOST_BYTES:,} bytes.", status="babble")
        except httpx.ReadTimeout:
            # Not tried again: the server may be working on it still, and would charge twice.
            raise TimedOutError(self.name, timeout) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            address, again = urlsplit(url).netloc.rpartition("@")[2], isinstance(error, httpx.TransportError)
            raise HttpError(f"{who} could not be reached at {address} ({type(error).__name__}).", again=again) from None
        if not response.is_success:
            raise self._refusal(response, body.decode(errors="replace"))
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise TeacherError(f"{who} did not answer in JSON; check its address.", status="babble") from None

    def _refusal(self, response: httpx.Response, text: str) -> HttpError:
        code, after = response.status_code, retry_after(response.headers)
        again, hint = code in _BUSY, "its address has moved" if response.is_redirect else _HINTS.get(code)
        if "insufficient_quota" in text:
            again, hint = False, "the account's quota is spent"
        if again and after is not None and after > self.settings.max_wait:
            again, hint = False, f"it asks for a wait of {after:.0f} seconds, which is over max_wait"
        message = f'Teacher "{self.name}" answered HTTP {code}' + (f"; {hint}." if hint else ".")
        detail = redact(text.replace(key, "[redacted]") if (key := self._key()) else text)
        return HttpError(message, code=code, again=again, after=after, detail=one_line(detail, 500))


def retry_after(headers: httpx.Headers) -> float | None:
    """Seconds to wait. The header holds a number or a date."""
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        pass
    try:
        date = parsedate_to_datetime(value)
    except ValueError:
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - now()).total_seconds())


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, HttpError) and error.after is not None:
        return error.after
    return min(8, 0.25 * 2.0**state.attempt_number) * random.uniform(0.5, 1)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # costs more than a local call, so it is made once
