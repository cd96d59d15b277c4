"""The words that say what a text is about."""

from functools import cache, lru_cache
from itertools import chain

from slowwave.text import stems
from slowwave.text.cues import cues


@cache
def listed(name: str) -> frozenset[str]:
    """The stems of a list of words in tellings.toml."""
    return frozenset(stems.stems(cues("tellings")[name].split()).split())


def topic_words(text: str) -> list[str]:
    """As stems, in order. Chinese goes by pairs of characters."""
    return list(chain.from_iterable(map(_of_word, stems.words(stems.folded(text).lower()))))


@lru_cache(maxsize=50_000)
def _of_word(word: str) -> tuple[str, ...]:
    found = stems.stem(word).split()
    return tuple(stem for stem in found if len(stem) > 1 and not stem[0].isdigit() and stem not in listed("empty"))


def topic(text: str) -> set[str]:
    return set(topic_words(text))
