"""Puts the date after words such as "last Friday", which mean nothing later."""

from datetime import date, timedelta

from slowwave.knowledge.statements.cues import pattern
from slowwave.text.dates import Mention, mentions


def dated(words: str, today: date) -> str:
    if not pattern("tellings", "relative").search(words.lower()):
        return words
    lean = pattern("tellings", "ahead").search(words.lower())
    for mention in reversed(list(mentions(words, today, "future" if lean else "past"))):
        if _is_relative(mention) and not pattern("tellings", "figurative").search(words[: mention.start].lower()):
            words = f"{words[: mention.end]} ({_written(mention, today)}){words[mention.end :]}"
    return words


def undated(words: str) -> str:
    """Without its relative dates, for words that are quoted on another day."""
    if not pattern("tellings", "relative").search(words.lower()):
        return words
    for mention in reversed(list(mentions(words, date(2000, 1, 1)))):
        if _is_relative(mention):
            start = mention.led_by("(?:on|in|from|since|for|until|about|around|just) ", words)
            words = f"{words[: mention.start if start is None else start].rstrip(' ,')}{words[mention.end :]}"
    return words.lstrip(" ,，")


def _is_relative(mention: Mention) -> bool:
    return bool(mention.spans and mention.parts.keys() & {"relative", "count", "side", "week"})


def _written(mention: Mention, today: date) -> str:
    first, last = map(date.fromordinal, mention.spans[0])
    days = (last - first).days
    written = f"{first:%Y}" if days > 31 else f"{first:%Y-%m}" if days > 6 else f"{first:%Y-%m-%d}"
    if "count" in mention.parts:  # "two weeks ago" is about the same weekday
        return f"about {first + timedelta(today.weekday())}" if days == 6 else f"about {written}"
    return f"week of {written}" if days == 6 else written
