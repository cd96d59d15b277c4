"""Names a story arc in its own words. With no good name it gives none, since a wrong one misleads."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from slowwave.distill.lines import Line
from slowwave.distill.signs import WENT_WRONG, calendar, common, content, particles
from slowwave.distill.strands import REFERENCE, Strand
from slowwave.text.passages import width
from slowwave.text.terms import CJK

_ASIDE = re.compile(r"\s*(?:（[^（）]*）|\([^()]*\))")
_BETWEEN_TOPICS = re.compile(r"\s[+×→—–-]\s|[＋；;]")
_TOKEN = re.compile(f"#[0-9]+|[{CJK}]+|[^\\W{CJK}]+(?:[-.'’][^\\W{CJK}]+)*|\\S")
_HAN = re.compile(f"[{CJK}]")
_SHORTEST, _LONGEST, _MOST_WORDS, _MOST_CHARACTERS = 6, 56, 3, 6
_EVERYWHERE = 0.1  # the rarity of a word that nearly all of many strands have
_RUNNER_UP = 0.6  # a second topic is named when it scores this share of the first


def name_arc(strands: Sequence[Strand], lines: Sequence[Sequence[Line]], rarity: Mapping[str, float]) -> str:
    """`lines` are those told of each strand. `rarity` says how few strands of the period have each word."""
    titles = [[strand.title] for strand in strands if strand.title]
    in_titles = _shared_phrases(titles, rarity, len(strands) / 2) if len(titles) > 1 else {}
    in_titles = {phrase: score for phrase, score in in_titles.items() if width(phrase) >= _SHORTEST}
    if scores := in_titles or _topics(strands, lines, rarity):
        best, *others = _best_first(scores)
        for other in others:
            strong = scores[other] >= _RUNNER_UP * scores[best] and width(best + other) <= _LONGEST
            if strong and len(content(other)) > 1 and content(other).isdisjoint(content(best)):
                return f"{best}; {other}"
        return best
    phrase = next(iter(_best_first(_shared_phrases(lines, rarity, 2))), "")
    return phrase[0].upper() + phrase[1:] if re.match(r"[a-z]+(?: |$)", phrase) else phrase


def _best_first(scores: dict[str, float]) -> list[str]:
    return sorted(scores, key=lambda name: (-scores[name], -len(name), name))


def _topics(
    strands: Sequence[Strand], lines: Sequence[Sequence[Line]], rarity: Mapping[str, float]
) -> dict[str, float]:
    """The parts of the strands' titles, by how much is told of each in the other strands."""
    scores: dict[str, float] = {}
    told = {
        strand: frozenset[str]().union(*(line.words for line in (*own, strand.title) if line))
        for strand, own in zip(strands, lines, strict=True)
    }
    for strand in strands:
        for topic, words in _topics_in(strand.title.text) if strand.title else ():
            echoes = (
                rarity.get(word, 0) ** 2 * (2 if other.title and word in other.title.words else 1)
                for other in strands
                for word in words
                if other is not strand and word in told[other]
            )
            if echo := math.fsum(echoes):
                scores[topic] = max(echo / math.sqrt(len(words) + 2), scores.get(topic, 0))
    return scores


@lru_cache(maxsize=1024)
def _topics_in(title: str) -> list[tuple[str, frozenset[str]]]:
    topics = (topic.strip() for topic in _BETWEEN_TOPICS.split(_ASIDE.sub("", title)))
    return [(topic, _specific(topic)) for topic in topics if width(topic) <= _LONGEST]


def _shared_phrases(lines: Sequence[Sequence[Line]], rarity: Mapping[str, float], fewest: float) -> dict[str, float]:
    """The phrases that at least `fewest` strands use; or, of one strand, so many lines."""
    groups = lines if len(lines) > 1 else [[line] for line in lines[0]]
    spelling: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for group in groups:
        own: dict[str, str] = {}
        for line in group:
            own |= _phrases(line.text)
        uses.update(own.keys())
        spelling |= own
    shared = {folded: count for folded, count in uses.items() if count >= max(2, fewest)}
    # A stretch of Chinese that only ever stands within a longer one is no word.
    within = {
        part for folded, count in shared.items() for part in (folded[1:], folded[:-1]) if shared.get(part) == count
    }
    scores: dict[str, float] = {}
    for folded, count in shared.items():
        words = _specific(folded)
        if folded.startswith("#"):
            scores[folded] = count
        elif folded not in within and (len(words) > 1 or 2 * count > len(groups)):
            rare = math.fsum(rarity.get(word, 0) for word in words) / max(1, len(words))
            if rare > _EVERYWHERE:
                scores[spelling[folded]] = count**2 * math.sqrt(rare) * (1 + min(len(words), _MOST_WORDS))
    return scores


@lru_cache(maxsize=1024)
def _phrases(text: str) -> dict[str, str]:
    """Each short stretch with no punctuation and no word of grammar in it, by its lower case."""
    found: list[str] = []
    run: list[str] = []
    for token in _TOKEN.findall(text):
        if _HAN.match(token):
            run = []
            for part in re.split(f"[{particles()}]", token):
                sizes = range(2, _MOST_CHARACTERS + 1)
                found += [part[start : start + size] for size in sizes for start in range(len(part) - size + 1)]
        elif token[0].isalpha() and _can_name(token):
            run = [*run[1 - _MOST_WORDS :], token]
            found += [" ".join(run[start:]) for start in range(len(run))]
        else:
            run = []
            if REFERENCE.fullmatch(token):
                found.append(token)
    return {phrase.lower(): phrase for phrase in found if width(phrase) <= _LONGEST}


@lru_cache(maxsize=4096)
def _can_name(word: str) -> bool:
    return not word.endswith(("ed", "ly")) and "_" not in word and bool(content(word))


@lru_cache(maxsize=4096)
def _specific(text: str) -> frozenset[str]:
    return frozenset(word for word in content(text) - common() - calendar() - {WENT_WRONG} if not word[0].isdigit())
