"""What a sentence shows signs of, and the words that carry its meaning. The cues are in cues/distill.toml."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from slowwave.text.cues import cues
from slowwave.text.key_stems import lesson_stem
from slowwave.text.terms import ascii_words, terms

# Bits rather than an enum.Flag, whose operators cost more than all the rest of the work on a sentence.
_NAMES = """
    hash figures error decision speech marked marking changed first failure
    cause routine question own other dated named negative
    leaning advice carried mark_word snag order summing""".split()  # noqa: SIM905
HASH, FIGURES, ERROR, DECISION, SPEECH, MARKED, MARKING, CHANGED, FIRST, FAILURE = (1 << bit for bit in range(10))
CAUSE, ROUTINE, QUESTION, OWN, OTHER, DATED, NAMED, NEGATIVE = (1 << bit for bit in range(10, 18))
LEANING, ADVICE, CARRIED, MARK_WORD, SNAG, ORDER, SUMMING = (1 << bit for bit in range(18, 25))
ALL = (1 << len(_NAMES)) - 1
TROUBLE = FAILURE | SNAG
# What a digest keeps word for word.
VERBATIM = HASH | FIGURES | ERROR | DECISION | SPEECH

WENT_WRONG = "fail"  # the stem that `content` gives for every word of failure
COMMIT = re.compile(r"(?<![\w/=#.-])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}(?![\w/-])|(?<=commit )\d{7,40}", re.ASCII)


def _cues_of(sign: int) -> Any:
    return cues("distill")["signs"][_NAMES[sign.bit_length() - 1]]


@cache
def _pattern(sign: int) -> str:
    lists = _cues_of(sign)
    words = [rf"(?-u:\b)(?:{'|'.join(lists['en'])})(?-u:\b)".replace(r"\w", "[0-9a-z_]")] if "en" in lists else []
    return "(?i)" + "|".join(f"(?:{each})" for each in [*words, *lists.get("any", ())])


def signs_of(texts: Sequence[str], wanted: int = ALL) -> list[int]:
    if not texts:
        return []
    import polars as pl

    def texts_for(sign: int) -> pl.Expr:
        text, lists = pl.col("text"), _cues_of(sign)
        if "needs" in lists:
            text = pl.when(text.str.contains(lists["needs"])).then(text).otherwise(pl.lit(""))
        return text.str.replace_all(lists["except"], " ") if "except" in lists else text

    bits = [1 << bit for bit in range(len(_NAMES)) if wanted >> bit & 1]
    shown = (texts_for(bit).str.contains(_pattern(bit)).cast(pl.Int32) * bit for bit in bits)
    frame = pl.LazyFrame({"text": texts}, schema={"text": pl.String})
    # Streaming would cut so few rows into pieces, and warm each pattern up again for every piece.
    found: list[int] = frame.select(pl.sum_horizontal(shown)).collect(engine="in-memory").to_series().to_list()
    # Telling a hash from a word or a number takes a look-ahead, which that engine lacks.
    return [s & ~HASH if s & HASH and not COMMIT.search(text) else s for s, text in zip(found, texts, strict=True)]


def content(text: str) -> frozenset[str]:
    """The stems of the words that say something."""
    return frozenset(filter(None, _meanings(text)))


def says_nothing(text: str) -> bool:
    return not any(_meanings(text))


def _meanings(text: str) -> Iterator[str]:
    return map(_meaning, ascii_words(text.lower()) if text.isascii() else terms(text))


@cache
def common() -> frozenset[str]:
    """The stems that tell little on their own."""
    return content(cues("distill")["words"]["common"])


@cache
def calendar() -> frozenset[str]:
    """The stems of a heading that only says which day it is."""
    return content(cues("distill")["words"]["calendar"])


def particles() -> str:
    """Chinese characters that are grammar, and so part of no word."""
    return str(cues("distill")["words"]["particles"])


@lru_cache(maxsize=200_000)
def _meaning(word: str) -> str:
    empty, grammar, alike = _words()
    if word in empty or (len(word) == 1 and not word.isdigit()) or not grammar.isdisjoint(word):
        return ""
    stem = lesson_stem(word)
    return alike.get(stem, stem)


@cache
def _words() -> tuple[frozenset[str], frozenset[str], dict[str, str]]:
    words = cues("distill")["words"]
    empty = frozenset(f"{words['empty']} {words['social']} {words['greetings']}".split())
    groups = [[lesson_stem(word) for word in group.split()] for group in words["alike"]]
    return empty, frozenset(particles()), {word: group[0] for group in groups for word in group}
