"""The stemmers and stop words of languages other than English, which are tantivy's."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# A word in one of these scripts shows its language by itself. In the Latin script, only a sentence does.
_OF_SCRIPT = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "TAMIL": "tamil"}
_LATIN = "german spanish french portuguese italian dutch swedish danish norwegian finnish hungarian"
_LAST_LATIN = "\u024f"
_FEWEST_STOP_WORDS, _LEAST_SHARE = 2, 0.15


def language_of_script(word: str) -> str | None:
    return _OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])


def language_of(words: Iterable[str], english: Collection[str]) -> str | None:
    """The language in the Latin script that has most of the words as stop words, unless that is English."""
    distinct = set(map(str.lower, words))
    foreign = distinct.difference(english)
    fewest = max(_FEWEST_STOP_WORDS, len(distinct) - len(foreign) + 1, _LEAST_SHARE * min(len(distinct), 60))
    if len(foreign) < fewest or len(stopped := list(filter(None, map(_stopped_in, foreign)))) < fewest:
        return None
    votes = Counter(language for languages in stopped for language in languages)
    best = max(_LATIN.split(), key=votes.__getitem__)
    return best if votes[best] >= fewest else None


def is_stop_word(word: str, language: str) -> bool:
    return not _stopper(language).analyze(word.lower())


@lru_cache(maxsize=50_000)
def stem_in(word: str, language: str) -> str:
    return "".join(_stemmer(language).analyze(word.lower()))


@lru_cache(maxsize=100_000)
def _stopped_in(word: str) -> tuple[str, ...]:
    if len(word) > 8 or word[:1] > _LAST_LATIN or not word.isalpha() or _stopper(_LATIN).analyze(word):
        return ()
    return tuple(language for language in _LATIN.split() if is_stop_word(word, language))


@cache
def _stopper(languages: str) -> TextAnalyzer:
    """Drops a word that is a stop word in any of the languages."""
    builder = TextAnalyzerBuilder(Tokenizer.raw())
    for language in languages.split():
        builder = builder.filter(Filter.stopword(language))
    return builder.build()


@cache
def _stemmer(language: str) -> TextAnalyzer:
    # Accents are dropped after stemming, since the endings have them.
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language)).filter(Filter.ascii_fold()).build()
