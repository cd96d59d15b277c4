"""Joins near-duplicate wordings into one lesson."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain, pairwise

from slowwave.distill.patterns import alike
from slowwave.distill.sightings import meaning
from slowwave.distill.signs import common, content
from slowwave.model.item import make_id
from slowwave.text.terms import terms

_NEAR, _KIN = 0.6, 0.22  # Dice's coefficient
_COMPARED = 100


@dataclass(frozen=True, slots=True)
class _Known:
    key: str
    wording: str
    words: frozenset[str]
    negative: bool
    recurring: bool


class Wordings:
    """The lessons that a new wording may belong to."""

    def __init__(self) -> None:
        self._known: list[_Known] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, key: str, wording: str, negative: bool, recurring: bool) -> None:
        known = _Known(key, wording, meaning(wording), negative, recurring)
        for word in known.words:
            self._holders[word].append(len(self._known))
        self._known.append(known)

    def key_for(self, wording: str, negative: bool, recurring: bool) -> str:
        """The key of the lesson that says the same, or else of a new one."""
        words = meaning(wording)
        for known in self._near(words):
            if (
                alike(words, known.words, True)
                if recurring and known.recurring
                else _same(wording, words, negative, known)
            ):
                return known.key
        key = make_id("lesson", sorted(words), negative)
        self.add(key, wording, negative, recurring)
        return key

    def kin(self, wording: str) -> int:
        """How many known lessons are on the same subject without saying the same."""
        words = meaning(wording) - common()
        shared = ((len(words & known.words), len(words) + len(known.words)) for known in self._near(words))
        return sum(count >= 3 and _KIN <= 2 * count / total < _NEAR for count, total in shared)

    def pattern_like(self, words: frozenset[str]) -> str | None:
        """The key of a known pattern of which these words are one more case."""
        return next((k.key for k in self._near(words) if k.recurring and alike(words, k.words, True)), None)

    def _near(self, words: frozenset[str]) -> list[_Known]:
        shared = Counter(chain.from_iterable(self._holders.get(word, [])[-_COMPARED:] for word in words))
        best = sorted((-count, number) for number, count in shared.items() if count > 1)
        return [self._known[number] for _, number in best[:5]]


def _same(wording: str, words: frozenset[str], negative: bool, known: _Known) -> bool:
    if negative != known.negative:
        return False
    ours, theirs = _compounded(wording, words, known.words), _compounded(known.wording, known.words, words)
    return 2 * len(ours & theirs) >= _NEAR * (len(ours) + len(theirs)) and not _contrasted(wording, known.wording)


def _compounded(wording: str, words: frozenset[str], others: frozenset[str]) -> frozenset[str]:
    """Reads "lock file" as "lockfile", where the other wording has that."""
    for first, second in pairwise(terms(wording)):
        if first.isascii() and (joined := content(first + second)) and joined <= others - words:
            words = words - content(f"{first} {second}") | joined
    return words


def _contrasted(ours: str, theirs: str) -> bool:
    """ "Indent with tabs" and "Indent with spaces" are not one lesson: the same frame holds another word."""
    one, other = terms(ours), terms(theirs)
    changed = [(a, b) for a, b in zip(one, other, strict=False) if meaning(a) != meaning(b)]
    return len(one) == len(other) and 0 < len(changed) <= 3 and all(meaning(a) and meaning(b) for a, b in changed)
