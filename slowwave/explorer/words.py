"""Matches labels and the names of calls against the cues in text/cues/explorer.toml."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from slowwave.text.cues import cues
from slowwave.text.key_stems import singular

_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def spaced(text: str) -> str:
    """ "fields_viewGet" becomes "fields view get"."""
    return " ".join(re.findall(r"[^\W_]+", _CAMEL.sub(" ", unicodedata.normalize("NFKC", text)).casefold()))


@cache
def cue(name: str) -> list[str]:
    section, _, key = name.partition(".")
    return [spaced(phrase) for phrase in cues("explorer")[section][key]]


def holds(text: str, phrases: Iterable[str]) -> str | None:
    """The first of the phrases that the text holds."""
    words = f" {spaced(text)} "
    return next((p for p in phrases if (f" {p} " if p.isascii() else p) in words), None)


def starts(text: str, phrases: Iterable[str]) -> bool:
    words = f"{spaced(text)} "
    return any(words.startswith(f"{p} " if p.isascii() else p) for p in phrases)


def stem(text: str) -> str:
    """A form in which "Supplier Shipments" and "supplier_shipment" are equal."""
    return " ".join(map(singular, spaced(text).split()))
