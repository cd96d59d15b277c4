"""Names and values are compared without regard to case, width or spacing. The SQL macro `name_key` does the same."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

_SPACES = re.compile("[\\s\u200b]+")
_SHORTEST_SLIP = 5  # letters; "ana" and "anna" are two people
_PLAIN = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("İ"): ord("i"), ord("臺"): ord("台")}


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_PLAIN).lower().replace("ß", "ss").replace("ς", "σ")
    return _SPACES.sub(" ", name.lower()).strip()


def name_parts(name: str) -> list[str]:
    """Its words, without accents or punctuation. "Silva, Ana" is read as "Ana Silva"."""
    last, comma, first = name_key(name).partition(",")
    letters = unicodedata.normalize("NFKD", f"{first} {last}" if comma else last)
    return re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def name_blocks(name: str) -> list[str]:
    """Similar names share one of these, so only those need comparing. A numbered name resembles nothing."""
    parts = name_parts(name)
    if not parts or any(letter.isdigit() for part in parts for letter in part):
        return []
    if _is_chinese(parts):
        return ["".join(parts)[-2:]]
    return sorted({part[:4] for part in (parts[0], parts[-1]) if len(part) > 1})


def similar(one: str, other: str) -> bool:
    """Whether one could be the other shortened, reordered, or misspelt by a letter."""
    short, long = sorted((name_parts(one), name_parts(other)), key=lambda parts: (len(parts), len("".join(parts))))
    if not short:
        return False
    if _is_chinese(short):
        shorter, longer = sorted(("".join(short), "".join(long)), key=len)
        return len(shorter) > 1 and longer.endswith(shorter) and len(longer) - len(shorter) <= 2
    if sorted(short) == sorted(long) or SequenceMatcher(None, "".join(short), "".join(long)).ratio() >= 0.93:
        return True
    if len(short) == 1:
        return len(long) > 1 and short[0] in (long[0], long[-1])
    ends = [(short[0], long[0]), (short[-1], long[-1])]
    return any(a == b for a, b in ends) and all(a == b or a == b[0] or b == a[0] for a, b in ends)


def is_slip(typed: str, meant: str) -> bool:
    """Whether a letter was dropped or added, two were swapped, or the case differs.

    Another letter or another number is no slip, since "team-a" and "team-b" are both meant.
    """
    typed, meant = typed.lower(), meant.lower()
    if min(len(typed), len(meant)) < _SHORTEST_SLIP or re.findall(r"\d+", typed) != re.findall(r"\d+", meant):
        return typed == meant
    short, long = sorted((typed, meant), key=len)
    dropped = {long[:at] + long[at + 1 :] for at in range(len(long))}
    swapped = {long[:at] + long[at + 1] + long[at] + long[at + 2 :] for at in range(len(long) - 1)}
    return short in {long, *dropped, *swapped}


def _is_chinese(parts: list[str]) -> bool:
    return "\u3400" <= parts[0][0] <= "\u9fff"
