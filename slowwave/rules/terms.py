"""Splits English and Chinese text into the terms that are searched and compared."""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_RUNS = re.compile(f"([{CJK}]+)|([^\\W_{CJK}]+)")


def terms(text: str, singles: bool = False) -> list[str]:
    """Lower-case words, and overlapping pairs of Chinese characters; with `singles`, each character too."""
    found = []
    for run, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        if word or len(run) == 1:
            found.append(word or run)
        else:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            found += run if singles else ()
    return found
