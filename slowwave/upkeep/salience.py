"""How much an item mattered when it happened: more for corrections, decisions, failures, surprises and news."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from math import prod

from slowwave.model.item import Item
from slowwave.model.kinds.upkeep import Signals
from slowwave.text.cues import cues

ORDINARY = 0.5
# The share of the way from ordinary to 1 that each reason adds.
WEIGHTS = {"correction": 0.7, "decision": 0.6, "failure": 0.6, "surprise": 0.6, "first": 0.5, "novelty": 0.4}
_CUED = ("correction", "decision", "failure", "surprise", "first")  # words can show these
_READ = 4000  # characters of each text


def salience_of(reasons: Mapping[str, float]) -> float:
    """`reasons` says how fully each applies, from 0 to 1."""
    return 1 - (1 - ORDINARY) * prod(1 - WEIGHTS[reason] * degree for reason, degree in reasons.items())


def reasons_for(item: Item) -> list[str]:
    """What the item's own kind and words say."""
    text = _words(item).lower()
    return _in_order(item, [reason for reason in _CUED if text and _compiled(reason).search(text)])


def reasons_for_many(items: Sequence[Item]) -> list[list[str]]:
    """`reasons_for` each item, column-wise."""
    import polars as pl

    texts = pl.Series([_words(item) for item in items], dtype=pl.String).str.to_lowercase()
    cued: list[list[str]] = [[] for _ in items]
    for reason in _CUED:
        for place in texts.str.contains(_pattern(reason)).arg_true():
            cued[place].append(reason)
    return [_in_order(item, found) for item, found in zip(items, cued, strict=True)]


def _words(item: Item) -> str:
    # A file that a tool printed may mention any number of errors without anything having failed.
    return "" if item.origin in ("tool", "injected") else item.text[:_READ]


def _in_order(item: Item, cued: list[str]) -> list[str]:
    body = Signals.of(item)
    if item.kind == "retract" or body.stance == "reject" or (item.replaces and item.kind == "message"):
        stated = "correction"
    elif item.kind in ("decision", "constraint"):
        stated = "decision"
    elif body.failed is True or "failure" in (body.status, body.outcome):
        stated = "failure"
    else:
        return cued
    return [reason for reason in WEIGHTS if reason == stated or reason in cued]


@cache
def _pattern(reason: str) -> str:
    # Not \b: a Latin word may touch a Chinese character, and both count as letters.
    words, phrases = cues("salience")[reason]["words"], cues("salience")[reason]["phrases"]
    return "|".join([f"(?:^|[^a-z0-9_])(?:{'|'.join(words)})(?:[^a-z0-9_]|$)", *phrases])


@cache
def _compiled(reason: str) -> re.Pattern[str]:
    return re.compile(_pattern(reason))
