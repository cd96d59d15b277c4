"""Splits English and Chinese text into the terms that are searched and compared."""

import re
import unicodedata
from functools import cache
from typing import Any

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_RUNS = re.compile(f"([{CJK}]+)|([^\\W_{CJK}]+)")
_HAN = re.compile(f"[{CJK}]+")
_TAIWAN = {"著": "着", "妳": "你", "牠": "它"}  # written so there, and left alone by the table


def terms(text: str) -> list[str]:
    """Lower-case words, and overlapping pairs of Chinese characters."""
    found = []
    for run, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        if word or len(run) == 1:
            found.append(word or run)
        else:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
    return found


def simplified(text: str) -> str:
    """The text with each Chinese character in its Simplified form, so that the two scripts compare equal."""
    return text if text.isascii() else _HAN.sub(lambda run: "".join(map(_simplified, run[0])), text)


@cache
def _simplified(character: str) -> str:
    # One character at a time: by phrase, a word could come out one way in a query and another in a sentence.
    return _TAIWAN.get(character) or str(_converter().convert(character))


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
