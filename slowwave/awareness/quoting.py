"""Finds the words in a passage that answer a question. It matches terms and forms, and does not reason."""

import re
from collections.abc import Iterator

from slowwave.recall.words import CHINESE
from slowwave.rules.cues import cues
from slowwave.teachers.wording import has_cue, key_terms, numbers, plain

_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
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


def is_no_chance(question: str, statement: str, place: int) -> bool:
    """The fewer terms in common, the more it takes: the best hit for two, and a brief statement too for one."""
    wanted, said = _wanted(question), key_terms(statement)
    if len(wanted & said) >= 3:
        return place < 3
    return place == 0 and (len(wanted & said) == 2 or len(said - wanted) <= 2)


def _wanted(question: str) -> frozenset[str]:
    """Its terms, less those that only ask: no answer repeats "how many"."""
    asking = "|".join(form["asks"] for form in cues("questions")["forms"].values())
    return key_terms(re.sub(asking, " ", plain(question)))


def _statements(passage: str) -> Iterator[str]:
    """Each sentence that is no question or guess, then each two that follow each other."""
    sentences = [sentence.strip() for sentence in _SENTENCE.split(passage) if sentence.strip()]
    usable = [not has_cue("is_question", sentence) and not has_cue("unsure", sentence) for sentence in sentences]
    for size in (1, 2):
        for start in range(len(sentences) - size + 1):
            if all(usable[start : start + size]):
                yield " ".join(sentences[start : start + size])


def _has_the_form(question: str, statement: str) -> bool:
    """A time for "when", a number for "how many", and so on. To mention a thing is not to say what it is."""
    for form in cues("questions")["forms"].values():
        if re.search(form["asks"], plain(question)):
            return re.search(form["tells"], plain(statement)) is not None
    if not has_cue("asks_what_it_is", question):
        return True
    wanted, text = key_terms(question), plain(statement)
    for link in re.finditer(cues("questions")["equates"], text):
        beside = [*text[: link.start()].split()[-1:], *text[link.end() :].split()[:3]]
        if wanted & key_terms(" ".join(beside)):
            return True
    return any(key_terms(value) - wanted for value in _VALUE.findall(statement))
