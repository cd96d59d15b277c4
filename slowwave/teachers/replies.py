"""Reads what a model wrote. Models wrap JSON in prose and fences, and some think aloud first."""

import json
import re
import zlib
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)
_THOUGHTS = re.compile(
    r"\A\s*(?:<think>.*?(?:</think>|\Z)|Thinking(?:\.\.\.|…).*?(?:(?:\.\.\.|…)done thinking\.|\Z))", re.DOTALL
)
# To wrap a line, `ollama run` moves back over the word that it has begun, erases it, and starts it again below.
_WRAP = re.compile(r"(?:\x1b\[(\d+)D)?\x1b\[K\n")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MOST_TRIES = 20


def spoken(text: str) -> str:
    return _THOUGHTS.sub("", _ESCAPE.sub("", _unwrapped(text))).encode(errors="replace").decode().strip()


def _unwrapped(text: str) -> str:
    *wrapped, last = _WRAP.split(text)
    lines = zip(wrapped[::2], wrapped[1::2], strict=True)
    return "".join(line[: max(len(line) - int(back or 0), 0)] for line, back in lines) + last


def loops(text: str) -> bool:
    """Whether it repeats itself, as a small model does when it is lost. Prose and code compress about threefold."""
    raw = text.encode()
    return len(raw) > 400 and len(zlib.compress(raw)) * 12 < len(raw)


def parse(text: str, schema: type[M]) -> M | None:
    """The first outermost JSON value that fits. A part of a broken value never stands in for the whole."""
    end = 0
    for opening in islice(re.finditer(r'\{\s*["}]|\[\s*[{"]', text), _MOST_TRIES):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                return None
            # Where every field has a default, any object would fit, so it must name one of them.
            names = {field.alias or name for name, field in schema.model_fields.items()}
            if isinstance(value, dict) and value and names != {"root"} and not names & value.keys():
                continue
            try:
                return schema.model_validate(value)
            except ValidationError:
                continue
    return None
