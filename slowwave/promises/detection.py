"""Finds promises in what was said, and reports that they were kept. Precision comes first.

"I'll run the tests" only narrates: a promise needs a recipient or a deadline.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cache, lru_cache
from typing import Any

from slowwave.knowledge.statements.classifier import classify
from slowwave.knowledge.statements.prose import fold
from slowwave.text.cues import cues
from slowwave.text.deadlines import Deadline, deadline_in
from slowwave.text.sentences import sentence_spans
from slowwave.text.terms import terms

_NOT_OWN_WORDS = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|\"[^\"\n]{12,400}\"|“[^”\n]{12,400}”|「[^」\n]{6,400}」|`[^`\n]{12,400}`",
    re.DOTALL | re.MULTILINE,
)
_SEMICOLON = re.compile(r"(?<=;)\s|(?<=；)")
_LONGEST = 500  # characters; a longer run is pasted data, not a sentence
_LEAST_ODDS = 0.05
_NAME = r"(?-i:(?:[\w.+-]+)?@\w+(?:[.-]\w+)*|(?!I\b)[A-Z][a-z]+(?![\w(]|\.\w))"


@dataclass(frozen=True, slots=True)
class Promise:
    quote: str
    due_at: datetime | None
    recipient: str | None
    act: str  # the first verb of its group
    about: list[str]  # the terms of what is promised


def _cue(language: str, name: str) -> str:
    return re.sub(r"\|\n\s*\|", "|", cues("promises")[language][name])


@cache
def _english(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:\b|(?=n['’]t|['’]))(?:{_cue('english', name)})\b", re.IGNORECASE)


@cache
def _chinese(name: str) -> re.Pattern[str]:
    return re.compile(_cue("chinese", name))


@cache
def _groups() -> dict[str, list[str]]:
    """Each verb, and the verbs that stand for it."""
    data: dict[str, Any] = cues("promises")
    groups = [*data["english"]["delivers"], *data["english"]["alike"], *data["chinese"]["acts"]]
    return {verb: group for group in groups for verb in group}


@cache
def _chinese_acts() -> str:
    return "|".join(verb for group in cues("promises")["chinese"]["acts"] for verb in group)


def _offered() -> list[str]:
    return ["get", *(verb for verb in _groups() if verb.isascii())]


def promise_hint() -> str:
    """A pattern for lower-case text, which every text with a promise matches."""
    acts = re.sub(r"\(\?!.*?\)", "", _chinese_acts())  # Polars has no look-ahead
    offer = f"(?:{_cue('english', 'offers').replace('^', '')}) (?:{'|'.join(_offered())})"
    return f"{_cue('english', 'will')}|{offer}|我.{{0,60}}(?:{acts})"


def kept_hint(acts: set[str]) -> str:
    """A pattern for lower-case text, which every report that one of these acts was done matches."""
    english = {cue for act in acts if act.isascii() for cue in (_past(act), _cue("english", "acknowledges"))}
    chinese = [] if all(map(str.isascii, acts)) else [_cue("chinese", "done"), _cue("chinese", "acknowledges")]
    return "|".join([*sorted(english), *chinese])


def sentences(text: str) -> Iterator[str]:
    """The speaker's own statements: no code, quotations or questions."""
    own = _NOT_OWN_WORDS.sub("\n", text)
    for sentence in (part for start, end in sentence_spans(own) for part in _SEMICOLON.split(own[start:end])):
        if (sentence := sentence.strip().lstrip("-*• ")) and len(sentence) <= _LONGEST and sentence[-1] not in "?？":
            yield sentence


def promises_in(text: str, said: datetime, zone: tzinfo) -> list[Promise]:
    """The patterns read the act, the recipient and the deadline. Without a deadline, the classifier must agree."""
    found = (_in_english(each, said, zone) or _in_chinese(each, said, zone) for each in sentences(text))
    return [promise for promise in found if promise and (promise.due_at or _sounds_meant(promise.quote))]


def _sounds_meant(sentence: str) -> bool:
    return classify(sentence, fold(sentence)).promise >= _LEAST_ODDS


@cache
def _english_promise() -> re.Pattern[str]:
    two_words = "|".join(verb for verb in _groups() if " " in verb)
    offer = rf"(?P<offer>{_cue('english', 'offers')}) (?=(?:{'|'.join(_offered())})\b)"
    lead = rf"\b(?:{_cue('english', 'will')},? (?:(?:{_cue('english', 'fillers')}) )*|{offer})"
    return re.compile(rf"{lead}(?=(?P<clause>(?P<verb>{two_words}|[a-z-]+)\b(?P<rest>.*)))", re.IGNORECASE)


@cache
def _english_recipient() -> re.Pattern[str]:
    someone = rf"({_cue('english', 'people')}|{_NAME})\b(?!['’]s)"
    return re.compile(rf"^ {someone}|\b(?:to|with) {someone}", re.IGNORECASE)


def _in_english(sentence: str, said: datetime, zone: tzinfo) -> Promise | None:
    for found in _english_promise().finditer(sentence):
        before, verb = sentence[: found.start()], found["verb"].lower()
        if _english("doubts").search(before) or _english("not_acts").match(found["clause"]):
            continue
        rest = _english("will").split(found["rest"])[0]  # a later "I'll" has its own deadline
        delivers = any(verb in group for group in cues("promises")["english"]["delivers"])
        deadline = deadline_in(rest, said, zone) or (deadline_in(before, said, zone) if len(before) < 30 else None)
        if deadline and not _dates_the_act(deadline, found["clause"], verb, delivers):
            deadline = None
        undated = _without(rest, deadline)
        named = (
            _english_recipient().search(undated)
            if delivers and (verb != "let" or (deadline and " know" in rest))
            else None
        )
        # "I'll send them" hands over things as often as it names people.
        recipient = named and (named[1] or named[2])
        addressed = recipient and recipient != "them" and not re.search(r"\bif\b", rest)
        if verb in cues("promises")["english"]["only_in_touch"] and not _english("matter").search(rest):
            addressed = False  # "I'll get back to you" is how people take their leave
        if deadline or (addressed and not found["offer"] and not _english("at_once").search(before[-12:] + rest)):
            about = _content(undated.replace(recipient or "", "", 1))
            return Promise(
                sentence, deadline.due if deadline else None, recipient, _groups().get(verb, [verb])[0], about
            )
    return None


def _dates_the_act(deadline: Deadline, clause: str, verb: str, delivers: bool) -> bool:
    """In "I'll search for flights on May 6", the date is the flights'."""
    words = deadline.words[0]
    between = clause.partition(words)[0].split() if words in clause else []
    if any(_english("firm").search(each) for each in deadline.words) or (
        between and _english("firm").match(between[-1])
    ):
        return len(between) <= 16
    attached = re.search(rf"\b{_cue('english', 'attaches')}$", " ".join(between), re.IGNORECASE)
    known = verb in _groups() or _english("works").match(clause)
    return bool(known) and not attached and len(between) <= 9 and (delivers or not re.match(r"on .*\d", words, re.I))


def _in_chinese(sentence: str, said: datetime, zone: tzinfo) -> Promise | None:
    me = re.search("(?<![給给跟和幫帮對对讓让叫請请替向自])我(?!的|[們们]的)", sentence)
    if me is None or _chinese("doubts").search(sentence):
        return None
    rest = sentence[me.start() :]
    if (verb := re.search(_chinese_acts(), rest[:40])) is None or re.search("已|了|[過过](?![去來来])", rest):
        return None
    deadline = deadline_in(sentence, said, zone)
    # Chinese marks no tense, so the future must show in a modal verb or in the deadline.
    day = deadline.words[0] if deadline else None
    ahead = day and (_chinese("ahead").search(day) or _chinese("before").match(sentence.partition(day)[2]))
    named = _chinese("recipient").search(rest)
    recipient = named and (named[1] or named[2])
    if not deadline and _chinese("at_once").search(rest):
        return None
    if not (ahead or (_chinese("will").search(rest[: verb.start()]) and (deadline or recipient))):
        return None
    act = next(
        group[0] for each, group in _groups().items() if not each.isascii() and re.match(each, rest[verb.start() :])
    )
    about = _content(_without(rest, deadline).replace(recipient or "", "", 1))
    return Promise(sentence, deadline.due if deadline else None, recipient, act, about)


def _without(text: str, deadline: Deadline | None) -> str:
    for words in deadline.words if deadline else ():
        text = text.replace(words, " ")
    return text


@lru_cache(maxsize=64)  # each open promise asks about the same sentence
def _content(text: str) -> list[str]:
    stop = cues("promises")["english"]["stop"].split()
    words = terms(_chinese("stop").sub(" ", re.sub(_chinese_acts(), " ", text)))
    return sorted({word.removesuffix("s") for word in words if word not in stop and (word.isascii() or len(word) > 1)})


@cache
def _past(act: str) -> str:
    irregular = cues("promises")["english"]["past"]
    regular = (re.sub("(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed" for verb in _groups().get(act, [act]))
    return "|".join([*regular, *(irregular[verb] for verb in _groups().get(act, [act]) if verb in irregular)])


@cache
def _verbs_for(act: str) -> re.Pattern[str]:
    """The verbs with which one says that the act is done."""
    return re.compile(rf"\b(?:{_past(act)})\b", re.I) if act.isascii() else re.compile("|".join(_groups()[act]))


def reports_act(sentence: str, act: str, by_promiser: bool) -> bool:
    """Whether the promiser says that they did the act, or someone else that they received something."""
    if not act.isascii():
        if by_promiser:
            told = _verbs_for(act).search(sentence) and _chinese("done").search(sentence)
        else:
            told = _chinese("acknowledges").search(sentence) if act == "寄" else None
        return bool(told) and not _chinese("undone").search(sentence)
    if not by_promiser and act not in ("send", "pay"):
        return False
    done = (_verbs_for(act) if by_promiser else _english("acknowledges")).search(sentence)
    if done is None or _english("undone").search(sentence):
        return False
    # "Bo sent the quote" is someone else's act.
    return not re.search(
        rf"(?:\b(?:he|she|they|you)|(?!Just|We|Already|Finally){_NAME})(?: has| have| just)* $",
        sentence[: done.start()],
        re.I,
    )


def is_about(sentence: str, promise: Promise, by_promiser: bool, same_conversation: bool) -> bool:
    """Whether the sentence names what was promised, and no other recipient."""
    mentioned = set(_content(sentence))
    named = promise.recipient if promise.recipient and re.fullmatch(f"{_NAME}|[小老阿].", promise.recipient) else None
    names_them = bool(named and named in sentence)
    if (
        named
        and by_promiser
        and not names_them
        and re.search(rf"(?:\bto|ed|sent|paid) {_NAME}|[給给][^你您他她]", sentence)
    ):
        return False
    if promise.about and 3 * len(mentioned.intersection(promise.about)) >= 2 * min(len(promise.about), 4):
        return True
    # "Sent it." says enough beside the promise, and "I called Bo" when nothing more was promised.
    return by_promiser and (
        (same_conversation and not mentioned - set(_content(_past(promise.act)))) or (names_them and not promise.about)
    )
