"""Reads a query: its terms and their worth, the speakers that it names, and the days that it asks about."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import pairwise

from slowwave.model.times import from_micros
from slowwave.recall.shelf import Shelf
from slowwave.text.cues import cues
from slowwave.text.dates import Span, find_dates
from slowwave.text.languages import is_stop_word, language_of, stem_in
from slowwave.text.stems import CHINESE, english, folded, listed, pattern, stem, stems, words
from slowwave.text.terms import pairs

MOST_CHARACTERS = 4000
MOST_TERMS = 32
# What a word counts for, where one that names the subject counts 1.
GENERAL, SPEAKER, FRAMING, DATE = 0.6, 0.5, 0.3, 0.25
PAIR, CHARACTER = 0.65, 0.35  # Chinese has about two of each to a word
KNOWN_WORD, UNKNOWN_WORD, STRADDLING, IN_A_WORD = 1.2, 0.8, 0.5, 0.4  # factors on those two
COHESION = 0.05
STRANGER = 1.5  # a name that the memory has never heard of says that the query is about something else
KINDRED = 0.35  # what another form of a word, or a related word, counts for in its place
_SHORTEST_SLIP = 5  # letters
_SHORT_RANGE = re.compile(r"\b(\d{4}-\d\d)-([0-3]\d)(?:/|\.\.|\N{EN DASH})([0-3]\d)\b(?!-)")  # 2026-03-10/12
_ANSWERS = (("when", "tells_when"), ("why", "explains"), ("how_many", "counts"), ("which", "particular"))


@dataclass(slots=True)
class Term:
    stem: str
    weight: float
    forms: dict[str, float]  # the stems in the index that stand for it, and how well
    worth: float  # its weight times its rarity
    topical: bool  # it says what the query is about, rather than who or when, or how it is put


@dataclass(slots=True)
class Question:
    terms: list[Term]
    phrases: list[tuple[str, int, int]]  # two stems side by side, and the places of their terms
    speakers: frozenset[str]
    spans: tuple[Span, ...]
    first_named: frozenset[str]  # of several speakers, the one whom it is about
    subject: str  # the query without its speakers
    keywords: bool  # a list of words rather than a sentence
    vague: bool  # it has no word that names a subject
    inquires: bool  # it asks for knowledge, rather than for work
    personal: bool  # it speaks of "I"
    wants: list[tuple[str, str]]  # the sort of answer that it asks for, and the manner of a text that gives one
    asks_agent: bool
    gathers: bool  # it asks for several things, which may have been told on different days


def read_question(query: str, shelf: Shelf, today: date, aliases: Iterable[Collection[str]] = ()) -> Question:
    """Each of `aliases` holds the folded names of one entity."""
    half = MOST_CHARACTERS // 2
    text = folded(query if len(query) <= MOST_CHARACTERS else f"{query[:half]} {query[-half:]}")
    text = _SHORT_RANGE.sub(_each_day, text)
    last = min(from_micros(shelf.latest).year, today.year)
    spans, undated = find_dates(text, today, range(max(from_micros(shelf.earliest).year, last - 9), last + 1))
    spans = _narrowed(spans, text)
    undated = pattern("part_of_month").sub(" ", undated) if spans else undated
    others = _other_names(undated, aliases)
    names = _names(undated, shelf)
    for name, its in others.items():
        if actors := {actor for other in its for actor in shelf.actors(words(other)[0]) if actor in its}:
            names[name] = actors | names.get(name, set())
    subject = re.compile("|".join(map(_whole, sorted(names, key=len, reverse=True))) or "$^", re.IGNORECASE)
    weights = {found: (DATE, False) for word in words(text) for found, _ in _weighed(word)} if spans else {}
    weights |= {found: (SPEAKER, False) for name in names for found, _ in _weighed(name, alone=True)}
    topic = words(subject.sub(" ", pattern("idioms", re.IGNORECASE).sub(" ", undated)))
    if language := language_of(topic, english()):
        topic = [word for word in topic if not is_stop_word(word, language)] or topic
    alone = not weights and all(word.lower() in listed("idle") or not stem(word) for word in topic)
    for place, word in enumerate(topic):
        written_as_name = len(word) > 1 and (word.isupper() or (place > 0 and word.istitle())) and not text.isupper()
        for found, weight in _weighed(word, alone or written_as_name):
            stranger = written_as_name and weight == 1 and language != "german" and not shelf.frequency(found)
            weights[found] = STRANGER if stranger else weight, weight != FRAMING
    same = {
        own: stems(words(" ".join(its))).split() for name, its in others.items() for own in stems(words(name)).split()
    }
    for other in sorted(shelf.languages):
        for word in topic:
            same.setdefault(stem(word), []).append(stem_in(word, other))
    for first, second in pairwise(topic):  # "ice cream" may have been written "icecream"
        if (first + second).isascii() and stem(first) and stem(second):
            for word in (first, second):
                same.setdefault(stem(word), []).append(stem((first + second).lower()))
    terms = _terms(weights, same, shelf)
    _weigh_chinese(terms, text, shelf)
    terms = _most_telling(terms)
    places = {term.stem: place for place, term in enumerate(terms) if term.forms and term.stem.isascii()}
    side_by_side = dict.fromkeys(pairwise(stems(words(text)).split()))
    return Question(
        terms=terms,
        phrases=[(f" {a} {b} ", places[a], places[b]) for a, b in side_by_side if a in places and b in places],
        speakers=frozenset(actor for actors in names.values() for actor in actors),
        spans=tuple(spans),
        first_named=_first_named(undated, names, subject),
        subject=subject.sub("", query).strip() or query,
        keywords=text.isascii() and "?" not in text and all(map(stem, topic)),
        vague=all(not topical or weight == GENERAL for weight, topical in weights.values()),
        inquires=bool(pattern("inquires").search(text) or ("?" in text and not pattern("requests").search(text))),
        personal=not listed("myself").isdisjoint(words(text.lower())),
        wants=[(sort, manner) for sort, manner in _ANSWERS if pattern(f"asks_{sort}", re.IGNORECASE).search(text)],
        gathers=bool(pattern("asks_all", re.IGNORECASE).search(text)),
        asks_agent=bool(pattern("asks_agent", re.IGNORECASE).search(text)),
    )


def _each_day(days: re.Match[str]) -> str:
    return " ".join(f"{days[1]}-{day:02}" for day in range(int(days[2]), int(days[3]) + 1)) or days[0]


def _narrowed(spans: list[Span], text: str) -> list[Span]:
    """ "Late March" is about the last third of it. The thirds overlap, as people use them loosely."""
    parts = {found.lastgroup for found in pattern("part_of_month").finditer(text)}
    if len(parts) != 1 or not all(27 <= last - first <= 30 for first, last in spans):
        return spans
    start, end = {"early": (0, 11), "middle": (8, 21), "late": (18, 30)}[parts.pop() or ""]
    return [(first + start, min(last, first + end)) for first, last in spans]


def _names(text: str, shelf: Shelf) -> dict[str, set[str]]:
    """The words that name a speaker. A role such as "user" is too often a subject to count."""
    found = {}
    for word in dict.fromkeys(words(text.casefold())):
        inner = (word[at : at + n] for n in (2, 3, 4) for at in range(min(len(word) - n + 1, 60)))
        for name in inner if CHINESE.match(word) else [word]:
            if name not in listed("roles") and name not in listed("stop") and (actors := shelf.actors(name)):
                found[name] = actors
    return found


def _first_named(text: str, names: dict[str, set[str]], any_name: re.Pattern[str]) -> frozenset[str]:
    """In "What did Ada tell Ben?" it is Ada. In "What do Ada and Ben like?" it is neither."""
    for first, second in pairwise(any_name.finditer(text)):
        own, other = (names.get(words(name[0].casefold())[0], set()) for name in (first, second))
        if own != other:
            return frozenset(() if text[first.end() : second.start()].strip() in listed("joins_names") else own)
    return frozenset()


def _other_names(text: str, aliases: Iterable[Collection[str]]) -> dict[str, Collection[str]]:
    lower = text.casefold()
    return {name: names for names in aliases for name in names if name in lower and re.search(_whole(name), lower)}


def _whole(name: str) -> str:
    return name if CHINESE.match(name) else f"(?<![a-z0-9]){re.escape(name)}(?:['’]s)?(?![a-z0-9])"


def _weighed(word: str, alone: bool = False) -> Iterator[tuple[str, float]]:
    if CHINESE.match(word):
        runs = [run for run in _chinese_stops().split(word) if run] or [word][:alone]
        for run in runs:
            yield from ((pair, _classes().get(pair, PAIR)) for pair in pairs(run))
            if len(run) != 2 or run not in _classes():
                yield from ((each, _classes().get(each, CHARACTER if len(run) > 1 else 1.0)) for each in run)
    elif alone or word.lower() not in listed("idle"):
        found = stem(word).split()
        yield from ((each, _classes().get(each, 1.0 if len(found) == 1 else PAIR)) for each in found)


def _terms(weights: dict[str, tuple[float, bool]], same: dict[str, list[str]], shelf: Shelf) -> list[Term]:
    terms = []
    for found, (weight, topical) in weights.items():
        equals, kin = [found, *same.get(found, ())], _kin(found, shelf) if topical else ()
        frequencies = {form: n for form in (*equals, *kin) if (n := shelf.frequency(form))}
        forms = {form: 1.0 if form in equals else KINDRED for form in frequencies}
        weight = min(weight, 1) if forms else weight
        frequency = sum(n * forms[form] for form, n in frequencies.items())
        terms.append(Term(found, weight, forms, weight * shelf.rarity(frequency), topical))
    return terms


def _most_telling(terms: list[Term]) -> list[Term]:
    known = sorted((term for term in terms if term.forms), key=lambda term: -term.worth)[:MOST_TERMS]
    return known + [term for term in terms if not term.forms]


def _weigh_chinese(terms: list[Term], text: str, shelf: Shelf) -> None:
    """Only the pairs that are likely words, and the characters outside them, say what the query is about."""
    chinese = [term for term in terms if CHINESE.match(term.stem)]
    likely = _likely_words([term for term in chinese if len(term.stem) == 2], text, shelf)
    known = {character for term in likely if term.forms for character in term.stem}
    unknown = {character for term in likely if not term.forms for character in term.stem}
    for term in chinese:
        if len(term.stem) == 1:
            share = IN_A_WORD if term.stem in known | unknown else 1
        elif term in likely:
            share = KNOWN_WORD if term.forms else UNKNOWN_WORD
        else:
            share, term.topical = STRADDLING, False
        term.weight, term.worth = term.weight * share, term.worth * share


def _likely_words(paired: list[Term], text: str, shelf: Shelf) -> list[Term]:
    """Cuts Chinese into words without a dictionary: of two pairs that overlap, the one that the memory uses more."""
    uses = {term.stem: sum(map(shelf.frequency, term.forms)) for term in paired}
    chosen: list[Term] = []
    for term in sorted(paired, key=lambda term: -uses[term.stem]):
        first, second = term.stem[0], term.stem[1]
        before = (other.stem + second for other in chosen if other.stem[1] == first)
        after = (first + other.stem for other in chosen if other.stem[0] == second)
        # A character that goes with anything makes a word only with one that is often seen beside it.
        framed = FRAMING in (_classes().get(first), _classes().get(second))
        loose = framed and uses[term.stem] <= COHESION * min(shelf.frequency(first), shelf.frequency(second))
        if not loose and not any(three in text for three in (*before, *after)):
            chosen.append(term)
    return chosen


def _kin(found: str, shelf: Shelf) -> list[str]:
    """Related words, and forms that the stemmer leaves apart: "photo" and "photographer", or a slip near the end."""
    kin = set(_related().get(found, ()))
    if len(found) >= 4 and found.isascii() and found.isalpha():
        for other in shelf.starting(found[:5]):
            shared = min(len(other), len(found)) - 2
            if other.isalpha() and other[:shared] == found[:shared]:
                kin.add(other)
        if len(found) > _SHORTEST_SLIP and not shelf.frequency(found):
            kin.update(_slips(found))
    return sorted(kin - {found})


def _slips(found: str) -> Iterator[str]:
    """What it would be with one letter dropped or doubled, or with two swapped."""
    for at in range(1, len(found)):
        head, letter, tail = found[:at], found[at], found[at + 1 :]
        yield from (head + tail, head + 2 * letter + tail, head + tail[:1] + letter + tail[1:])


@cache
def _classes() -> dict[str, float]:
    return {
        _head(word): weight for name, weight in (("general", GENERAL), ("framing", FRAMING)) for word in listed(name)
    }


@cache
def _related() -> dict[str, set[str]]:
    related: defaultdict[str, set[str]] = defaultdict(set)
    for first, *rest in map(str.split, cues("recall")["related"].strip().splitlines()):
        for word in rest if first == "=" else [first]:
            related[_head(word)] |= set(map(_head, rest))
    return dict(related)


def _head(word: str) -> str:
    """The stem by which a listed word is known: in Chinese, its first pair."""
    return word[:2] if CHINESE.match(word) else stem(word)


@cache
def _chinese_stops() -> re.Pattern[str]:
    return re.compile("|".join(sorted(listed("stop_chinese"), key=len, reverse=True)))
