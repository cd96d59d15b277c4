"""Keeps the two ends of oversized tool traffic, and says how much was left out. Standard library only."""

import json
import math
from contextlib import suppress
from typing import Any

from slowwave.model.item import to_json
from slowwave.readers import limits
from slowwave.text.credentials import redact, redact_within

_MARGIN = 8000  # longer than a private key, so that a cut never hides one from the redactor
_ENTRIES = 200
_DEPTH = 20


def clip(text: str, most: int) -> tuple[str, int]:
    """The text, and the number of characters left out of its middle."""
    if len(text) <= most:
        return text, 0
    head, tail = most * 3 // 4, most // 4
    start, end = redact(text[: head + _MARGIN])[:head], redact(text[-tail - _MARGIN :])[-tail:]
    return f"{start}\n[… {len(text) - most:,} characters left out …]\n{end}", len(text) - most


def read_arguments(given: object) -> dict[str, Any]:
    """A call's arguments, which may be JSON text, as an object that is safe to store."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given or "{}")
    arguments = _bounded(given if isinstance(given, dict) else {} if given is None else {"input": given}, _DEPTH)
    safe: dict[str, Any] = redact_within(arguments)
    text, left_out = clip(to_json(safe), 16 * limits.ARGUMENT_CHARACTERS)
    return {"input": text} if left_out else safe


def _bounded(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return clip(value, limits.ARGUMENT_CHARACTERS)[0]
    if isinstance(value, dict | list) and not depth:
        return "[… deeper levels left out …]"
    if isinstance(value, dict):
        return {str(name): _bounded(inner, depth - 1) for name, inner in value.items()}
    if isinstance(value, list):
        rest = [f"[… {len(value) - _ENTRIES:,} entries left out …]"] if len(value) > _ENTRIES else []
        return [*(_bounded(inner, depth - 1) for inner in value[:_ENTRIES]), *rest]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
