"""Turns text into the stems that are indexed and searched."""

import re
import unicodedata
from functools import cache, lru_cache

import tantivy

from slowwave.text.cues import cues
from slowwave.text.languages import is_stop_word, language_of_script, stem_in
from slowwave.text.terms import CJK, ascii_words, pairs, simplified

CHINESE = re.compile(f"[{CJK}]+")
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are no letters to `re`, but belong to the word
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(f"[{CJK}]+|[{_UNSPACED}]+|[{_INDIC}]+|[^\\W_{CJK}{_UNSPACED}]+")
# Vowel marks of Hebrew and Arabic, and the stress mark of Russian: the same word is written with and without them.
_OPTIONAL_MARKS = re.compile("[\u0301\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST = 64


def folded(text: str) -> str:
    """One width, one Chinese script and no optional marks. Case is kept."""
    return text if text.isascii() else simplified(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text)))


def words(text: str) -> list[str]:
    """The words and the runs of Chinese in folded text. "Won't" stays one word, or it would be read as "won"."""
    return (ascii_words if text.isascii() else _WORD.findall)(text.replace("on't", "ont").replace("on’t", "ont"))


def stems(found: list[str]) -> str:
    """The words' stems, with a space between them."""
    return " ".join(filter(None, map(stem, found)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Empty for a stop word. Chinese gives its pairs and its characters, and other unspaced scripts their triples.

    A word in camelCase gives the whole and its parts.
    """
    if word.isascii() and word.islower():
        return _root(word)
    if CHINESE.match(word):
        return " ".join([*pairs(word), *word])
    if _UNSPACED_RUN.match(word):
        return " ".join(word[start : start + 3] for start in range(max(1, len(word) - 2)))
    if not word.isascii() and (language := language_of_script(word)):
        stopped = word.lower() in listed("stop") or (language == "russian" and is_stop_word(word, language))
        return "" if stopped else stem_in(word[:_LONGEST], language)
    parts = _HUMP.split(word)
    return " ".join(filter(None, map(_root, [word, *parts] if len(parts) > 1 else parts)))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(cues("recall")[name].split())


@cache
def english() -> frozenset[str]:
    """The words that show a text to be English."""
    return listed("stop") | listed("idle")


@cache
def pattern(name: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(cues("recall")[name], flags)


def _root(word: str) -> str:
    word = word[:_LONGEST].casefold()
    return "" if word in listed("stop") else "".join(_stemmer().analyze(_regular().get(word, word)))


@cache
def _regular() -> dict[str, str]:
    lines = map(str.split, cues("recall")["irregular"].splitlines())
    return {form: word for word, *forms in lines for form in forms}


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    return builder.filter(tantivy.Filter.ascii_fold()).filter(tantivy.Filter.stemmer("english")).build()
