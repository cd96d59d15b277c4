"""Puts the date after words such as "last Friday", which mean nothing later."""

from datetime import date

from slowwave.knowledge.statements.cues import pattern
from slowwave.text.dates import Mention, mentions


def dated(words: str, today: date) -> str:
    if not pattern("tellings", "relative").search(words.lower()):
        return words
    lean = pattern("tellings", "ahead").search(words.lower())
    for mention in reversed(list(mentions(words, today, "future" if lean else "past"))):
        if mention.spans and (written := _written(mention)):
            words = f"{words[: mention.end]} ({written}){words[mention.end :]}"
    return words


def _written(mention: Mention) -> str | None:
    parts = mention.parts
    if not parts.keys() & {"relative", "count", "side", "week"}:
        return None
    first, last = map(date.fromordinal, mention.spans[0])
    days = (last - first).days
    written = f"{first:%Y}" if days > 31 else f"{first:%Y-%m}" if days > 6 else f"{first:%Y-%m-%d}"
    if "count" in parts:
        return f"about {written}"
    return f"week of {written}" if days == 6 else written
