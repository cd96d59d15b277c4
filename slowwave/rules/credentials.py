"""Finds credentials so that they are never stored. Standard library only: hooks use it."""

import re

_KEYS = re.compile(r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|sk-[A-Za-z0-9_-]{20,}|AKIA[0-9A-Z]{16})")


def redact(text: str) -> str:
    return _KEYS.sub("[redacted]", text)
