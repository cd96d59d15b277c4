"""Weighs what a search gathered. A score is a sum of signals, times the priors; weights.json weighs both."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from slowwave.recall.entries import TURN_BITS, Entry
from slowwave.recall.priors import is_asked_for, priors_of, standing_of
from slowwave.recall.question import Question
from slowwave.recall.ranker import Match, Ranked, Ranking
from slowwave.recall.weights import WEIGHTS

_Group = tuple[float, int]  # of a conversation or a day: the best score, and all the terms that it holds
_OTHER_FORM = 0.6  # what a term that is held in another form counts for
_AROUND = tuple(enumerate((-1, -2, 1, 2)))
_FADING = tuple((back, 0.8**back) for back in range(1, 7))
_AMPLE = 4  # rare words
# In the order in which `features` gives them.
SIGNAL_NAMES = (
    "base",
    "own",  # BM25 and phrases, and nearness in meaning
    "before",  # the scores of the turns around it
    "two_before",
    "after",
    "two_after",
    "answer",  # that of the turn before it, if it was a question
    "reply",  # that of the turn after it, if it is an agent's
    "window",  # the share of the query that those five turns hold together
    "thread",  # the best score of its conversation
    "thread_held",  # the share that its conversation holds, squared
    "day",  # the same two for its day, if it is no part of a dialogue
    "day_held",
    "alone",  # its own score again, if it has no neighbours to lend it any
    "earlier",  # the share that it and the six turns before it hold, each counting less than the next
    "asked",  # the share that a question in the turn before it holds
    "evidence",  # the worth of the terms in its window, whatever their share
    "kindred",  # the share that its window holds only in other forms
    "link",  # that of a better match that names the same entity or file
    "topic",  # how much it shares with the best matches, apart from the query's words
    "support",  # that of the best fact, finding or fix that a cycle made from it
)


class Features(NamedTuple):
    entry: Entry
    signals: tuple[float, ...]
    priors: dict[str, float]
    standing: float
    evidence: float


def ranked(ranking: Ranking) -> list[Ranked]:
    """Best first."""
    fitted = WEIGHTS[ranking.genre]
    weights, weight_of = [fitted[name] for name in SIGNAL_NAMES], fitted.__getitem__
    found = []
    for entry, signals, priors, standing, evidence in features(ranking):
        prior = math.exp(sum(map(mul, map(weight_of, priors), priors.values())))
        found.append(Ranked(sum(map(mul, weights, signals)) * prior * standing, entry, evidence))
    found.sort(key=lambda each: (-each.score, -each.entry.time, each.entry.ref))
    return found


def features(ranking: Ranking) -> Iterator[Features]:
    question, matches = ranking.question, ranking.matches
    shares, at = _Shares(question), matches.get
    threads, days = _groups(matches)
    ample = _AMPLE * ranking.shelf.rarity(1)
    for place, match in matches.items():
        entry, held, kindred = match.entry, match.terms, match.kindred
        around, answer, reply, in_dialogue = [0.0, 0.0, 0.0, 0.0], 0.0, 0.0, False
        for n, step in _AROUND if place >= 0 else ():
            if other := at(place + step):
                in_dialogue = in_dialogue or other.entry.actor != entry.actor
                if other.score:
                    around[n], held, kindred = other.score, held | other.terms, kindred | other.kindred
                    if step == -1 and "asks" in other.entry.manner:
                        answer = other.score
                    elif step == 1 and other.entry.origin == "agent" and entry.origin != "agent":
                        reply = other.score
        if match.link:
            held |= match.link.terms
        window, evidence = shares[held, kindred]
        priors = priors_of(entry, question)
        support = ranking.support.get(entry.id)
        # A turn without a word of the query counts as the other side of an exchange, or if it was asked for.
        if not (match.score or support or (in_dialogue and window) or is_asked_for(priors, question)):
            continue
        if support is not None:
            priors["kept"] = 1
        best, terms = threads[place >> TURN_BITS] if in_dialogue else days[entry.days[0][0]]
        setting = (best, shares[terms, 0][0] ** 2)
        if question.gathers:
            priors["gathers_thread"], priors["gathers_window"] = best, window
        signals = (
            1.0,
            match.score,
            *around,
            answer,
            reply,
            window,
            *((*setting, 0.0, 0.0) if in_dialogue else (0.0, 0.0, *setting)),
            match.score if place < 0 else 0.0,
            _earlier(match, matches, shares),
            shares[matches[place - 1].asked, 0][0] if around[0] else 0.0,
            min(1.0, evidence / ample),
            shares[0, kindred & ~held][0],
            match.link.score if match.link else 0.0,
            match.topic,
            support or 0.0,
        )
        yield Features(entry, signals, priors, standing_of(entry, priors, question), evidence)


def _earlier(match: Match, matches: dict[int, Match], shares: "_Shares") -> float:
    """Once a subject is named, people go on about it without naming it again."""
    seen = match.terms | match.kindred
    share = shares[seen, 0][0]
    for back, left in _FADING:
        if (other := matches.get(match.entry.place - back)) and (new := (other.terms | other.kindred) & ~seen):
            share, seen = share + left * shares[new, 0][0], seen | new
    return share


def _groups(matches: dict[int, Match]) -> tuple[dict[int, _Group], dict[int, _Group]]:
    threads: defaultdict[int, _Group] = defaultdict(lambda: (0.0, 0))
    days: defaultdict[int, _Group] = defaultdict(lambda: (0.0, 0))
    for place, match in matches.items():
        if score := match.score:
            for groups, key in ((threads, place >> TURN_BITS), (days, match.entry.days[0][0])):
                best, terms = groups[key]
                groups[key] = (score if score > best else best, terms | match.terms)
    return threads, days


class _Shares(dict[tuple[int, int], tuple[float, float]]):
    """For a set of terms: its share of those that the memory holds, and the worth of those that are topical."""

    def __init__(self, question: Question):
        self._terms = [term for term in question.terms if term.forms]
        self._known = sum(term.worth for term in self._terms)

    def __missing__(self, bits: tuple[int, int]) -> tuple[float, float]:
        known = topical = 0.0
        for place, term in enumerate(self._terms):
            if bits[0] >> place & 1:
                worth = term.worth
            elif bits[1] >> place & 1:
                worth = term.worth * _OTHER_FORM
            else:
                continue
            known += worth
            if term.topical:
                topical += worth
        self[bits] = shares = (known and known / self._known, topical)
        return shares
