"""Splits English and Chinese text into the terms that are searched and compared."""

import re
import unicodedata
from functools import cache
from operator import add
from typing import Any

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_RUNS = re.compile(f"([{CJK}]+)|([^\\W_{CJK}]+)")
_HAN = re.compile(f"[{CJK}]+")
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_TAIWAN = {"著": "着", "妳": "你", "牠": "它"}  # written so there, and left alone by the table


def terms(text: str) -> list[str]:
    """Lower-case words, and overlapping pairs of Chinese characters."""
    found = []
    for run, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        if word or len(run) == 1:
            found.append(word or run)
        else:
            found += pairs(run)
    return found


def ascii_words(text: str) -> list[str]:
    """The runs of letters and digits in ASCII text. A pattern would take three times as long."""
    return text.encode().translate(_ONLY_WORDS).decode().split()


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def simplified(text: str) -> str:
    """The text with each Chinese character in its Simplified form, so that the two scripts compare equal."""
    return text if text.isascii() else text.translate(_SIMPLIFIED)


class _Simplifications(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _HAN.match(character):
            # One character at a time: by phrase, a word could come out one way in a query and another in a sentence.
            character = _TAIWAN.get(character) or str(_converter().convert(character))
        return self.setdefault(code, character)


_SIMPLIFIED = _Simplifications()


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
