"""Finds the words in a passage that answer a question. It matches terms and forms, and does not reason."""

import re
from collections.abc import Iterator
from itertools import pairwise

from slowwave.teachers.questions import has_cue, key_terms, numbers, plain
from slowwave.text.cues import cues
from slowwave.text.sentences import sentences
from slowwave.text.stems import CHINESE
from slowwave.text.terms import CJK

_PIECE = re.compile(f"[{CJK}]|[^\\s{CJK}]+")
_VALUE = re.compile(r"(?<=[^.!?] )[A-Z]\w+|\S*\d\S*|`[^`]+`|[\"“「][^\"”」]+|\w+[/_.@]\w+")
# Some pairs of Chinese characters straddle two words, and an answer need not repeat those.
_OF_CHINESE = 0.8


def answering(question: str, passage: str, speaker: str) -> str | None:
    """The first statement that holds the question's terms and something more, of the form that it asks for."""
    wanted, figures, named = _wanted(question), numbers(question), key_terms(speaker)
    needed = len(wanted) * (_OF_CHINESE if CHINESE.search(question) else 1)
    for statement in _statements(passage):
        said = key_terms(statement)
        covers = len(wanted & (said | named)) >= needed and figures <= numbers(statement)
        if covers and wanted & said and said - wanted and _has_the_form(question, statement):
            return statement
    return None


def nearest(question: str, passage: str) -> str | None:
    """Of the statements that add something in the form asked for, the one with most of the question's terms."""
    wanted = _wanted(question)
    fitting = (each for each in _statements(passage) if key_terms(each) - wanted and _has_the_form(question, each))
    return max(fitting, key=lambda statement: len(wanted & key_terms(statement)), default=None)


def undated(question: str, passage: str) -> str | None:
    """For "When did it happen?", a statement that tells of it with no time. The day of its telling will do."""
    wanted = _wanted(question) if has_cue("asks_when_it_was", question) else frozenset()
    best = max(_statements(passage), key=lambda statement: len(wanted & key_terms(statement)), default="")
    return best if len(wanted & key_terms(best)) >= 2 else None


def is_no_chance(question: str, statement: str) -> bool:
    """They have two words in common; or one, which opens a brief statement."""
    wanted, said = _wanted(question), key_terms(statement)
    opening = next(filter(None, map(key_terms, _PIECE.findall(statement))), frozenset())
    return _in_words(wanted & said) >= 2 or (_in_words(said - wanted) <= 3 and not wanted.isdisjoint(opening))


def _in_words(terms: frozenset[str]) -> float:
    """Two Chinese characters make a word, more or less. Their pairs would count them again."""
    return sum(0.5 if CHINESE.match(term) else 1 for term in terms if len(term) == 1 or not CHINESE.match(term))


def _wanted(question: str) -> frozenset[str]:
    """Its terms, less those that only ask: no answer repeats "how many"."""
    asking = "|".join(form["asks"] for form in cues("questions")["forms"].values())
    return key_terms(re.sub(asking, " ", plain(question)))


def _statements(passage: str) -> Iterator[str]:
    """Each sentence that is no question or guess; then each two that follow each other."""
    said = sentences(passage)
    usable = {each for each in said if not has_cue("is_question", each) and not has_cue("unsure", each)}
    yield from (sentence for sentence in said if sentence in usable)
    for first, second in pairwise(said):
        if {first, second} <= usable:
            yield f"{first} {second}"


def _has_the_form(question: str, statement: str) -> bool:
    """A time for "when", a number for "how many", and so on. To mention a thing is not to say what it is."""
    wanted, text = _wanted(question), plain(statement)
    for form in cues("questions")["forms"].values():
        if re.search(form["asks"], plain(question)):
            # "I moved to Leuven" names a place, but only the one that "Where is Leuven?" asks about.
            told = (" ".join(text[cue.start() :].split()[:4]) for cue in re.finditer(form["tells"], text))
            return any(not (terms := key_terms(words)) or terms - wanted for words in told)
    if not has_cue("asks_what_it_is", question):
        return True
    for link in re.finditer(cues("questions")["equates"], text):
        beside = [*text[: link.start()].split()[-1:], *text[link.end() :].split()[:3]]
        if wanted & key_terms(" ".join(beside)):
            return True
    return any(key_terms(value) - wanted for value in _VALUE.findall(statement))
