"""Where the value of a fact ends, and whether it is one at all. Each reader gives spans of the sentence."""

import re
from collections.abc import Callable, Iterator

from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.places import is_place
from slowwave.knowledge.statements.prose import QUOTED, Sentence
from slowwave.knowledge.statements.tools import tool_names

Span = tuple[int, int]
Reader = Callable[[Sentence, int, int], list[Span]]

_HAN = re.compile("[\u3400-\u9fff]")
_WORD = re.compile(r"[^\s,]+")
_ARTICLE = re.compile("(?:the|an?|my|our) ")
_SETTING = re.compile(r"(?:an?|the) (?:\w+ ){1,3}(?:in|called|of) |(?:downtown|central|sunny|rural|beautiful) |the ")
_PARTICLES = {"de", "da", "do", "del", "la", "le", "van", "von", "der", "of", "upon", "am", "bin", "al", "&"}
_VERSION = re.compile(r"v?\d[\w.]*")


def _cue(name: str) -> re.Pattern[str]:
    return pattern("values", name)


def _end(sentence: Sentence, start: int, limit: int, *more: str) -> int:
    stops = (_cue(name).search(sentence.plain, start, limit) for name in ("stop", *more))
    return min((stop.start() for stop in stops if stop), default=limit)


def _trimmed(sentence: Sentence, start: int, end: int) -> Span:
    words = sentence.plain[start:end]
    return start + len(words) - len(words.lstrip()), start + len(words.rstrip(" ,"))


def _listed(sentence: Sentence, start: int, end: int, most_words: int) -> Iterator[Span]:
    """The items of "tea, jazz and long walks", up to the first that begins another clause."""
    separators = list(_cue("separator").finditer(sentence.plain, start, end))
    starts, ends = [start, *(s.end() for s in separators)], [*(s.start() for s in separators), end]
    for place, span in enumerate(zip(starts, ends, strict=True)):
        first, last = _trimmed(sentence, *span)
        words = sentence.plain[first:last]
        too_long = len(words.split()) > (min(most_words, 4) if place else most_words) or len(_HAN.findall(words)) > 12
        if not words or too_long or _cue("vague").search(words) or (place and _cue("next_clause").match(words)):
            return
        yield first, last


def _without_article(sentence: Sentence, span: Span) -> Span:
    article = _ARTICLE.match(sentence.plain, *span)
    return (article.end(), span[1]) if article else span


def _capitalised(sentence: Sentence, start: int, end: int) -> Span | None:
    """The run of capitalised words at the start: "New York City", "Bank of Ireland"."""
    last = None
    for word in _WORD.finditer(sentence.text, start, end):
        if any(letter.isupper() for letter in word[0][:2]) or (last and _VERSION.fullmatch(word[0])):
            last = word.end()
        elif not last or word[0] not in _PARTICLES:
            break
        if sentence.text[word.end() : word.end() + 1] == ",":
            break
    return (start, last) if last else None


def _name(sentence: Sentence, start: int, limit: int, *, lower_case: bool) -> list[Span]:
    start, end = _trimmed(sentence, start, _end(sentence, start, limit))
    if _HAN.search(sentence.plain, max(start - 2, 0), start + 1):
        span = next(_listed(sentence, start, end, 4), None)
    elif not (span := _capitalised(sentence, start, end)) and lower_case:
        span = next(_listed(sentence, start, _end(sentence, start, end, "preposition"), 3), None)
    if not span or _cue("not_a_name").match(words := sentence.plain[span[0] : span[1]]):
        return []
    return [] if len(words) < 2 or words.endswith("'s") or QUOTED in words else [span]


def _types_in_lower_case(sentence: Sentence) -> bool:
    return sentence.text.islower()


def proper(sentence: Sentence, start: int, limit: int) -> list[Span]:
    the = sentence.plain.startswith("the ", start)
    return _name(sentence, start + 4 * the, limit, lower_case=False)


def place(sentence: Sentence, start: int, limit: int) -> list[Span]:
    setting = _SETTING.match(sentence.plain, start)
    loosely = _types_in_lower_case(sentence) and not _ARTICLE.match(sentence.plain, start)
    spans = _name(sentence, setting.end() if setting else start, limit, lower_case=loosely)
    return [span for span in spans if not _is_tool(sentence, span)]


def destination(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """One also moves to a new version or another mail host, so it must be a known place, or be called a home."""
    spans = [span for span in place(sentence, start, limit) if not re.search(r"\d", sentence.plain[slice(*span)])]
    if _HAN.search(sentence.plain) or _cue("housing").search(sentence.plain):
        return spans
    return [span for span in spans if is_place(sentence.text[slice(*span)])]


def employer(sentence: Sentence, start: int, limit: int) -> list[Span]:
    if named := proper(sentence, start, limit):
        return named
    loosely = _types_in_lower_case(sentence) or bool(re.match("the |an? ", sentence.plain[start:]))
    return [_without_article(sentence, span) for span in _name(sentence, start, limit, lower_case=loosely)]


def person(sentence: Sentence, start: int, limit: int) -> list[Span]:
    spans = _name(sentence, start, limit, lower_case=_types_in_lower_case(sentence))
    return [span for span in spans if len(_HAN.findall(sentence.plain, *span)) <= 4]


def introduction(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """ "I'm Dana" names the speaker only if the clause ends there, and nothing is shouted."""
    return [
        (first, last)
        for first, last in _name(sentence, start, limit, lower_case=False)
        if not sentence.text[first:last].isupper()
        and not sentence.plain[first:last].endswith(("ing", "ed"))
        and len(_HAN.findall(sentence.plain, first, last)) <= 4
        and re.match(r"\W*$|[,，]| (?:and|from|here|by the way|btw|calling|-)", sentence.plain[last:])
    ]


def caller(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """ "This is Dana Reis from accounts" names the speaker, and "this is Dana" may be a photograph."""
    return [span for span in introduction(sentence, start, limit) if _cue("caller").match(sentence.plain, span[0])]


def things(sentence: Sentence, start: int, limit: int) -> list[Span]:
    return list(_listed(sentence, start, _end(sentence, start, limit, "preposition"), 4))


def tastes(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """ "I love the colours" reacts to something in view, and says little of the speaker."""
    spans = []
    for first, last in _listed(sentence, start, _end(sentence, start, limit), 7):
        pointed = re.match("(?:all )?the ", sentence.plain[first:last])
        if pointed and not (
            _cue("pastimes").match(sentence.plain, first) or sentence.text[first + pointed.end()].isupper()
        ):
            break
        spans.append((first + 3 * sentence.plain.startswith("to ", first), last))
    return spans


def choice(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """One preference, though it has commas: "simple, minimal dependencies"."""
    end = _end(sentence, start, limit)
    if (versus := sentence.plain.find(" to ", start + 1, end)) > 0 and not sentence.plain.startswith("to ", start):
        end = versus
    spans = list(_listed(sentence, start, end, 8))
    qualified = sentence.plain.startswith((" that", " which", " where"), end)
    if not spans or qualified or sentence.plain.startswith(("the ", "not ", "if "), start):
        return []
    return [_without_article(sentence, (spans[0][0], spans[-1][1]))]


def _is_tool(sentence: Sentence, span: Span) -> bool:
    return sentence.plain[slice(*span)].split()[0] in tool_names()


def named_tools(sentence: Sentence, start: int, limit: int) -> list[Span]:
    spans = []
    for span in _listed(sentence, start, _end(sentence, start, limit, "preposition"), 5):
        if sentence.plain.startswith("my ", span[0]):
            break
        first, last = _without_article(sentence, span)
        if han := _HAN.search(sentence.plain, first + 1, last):
            last = _trimmed(sentence, first, han.start())[1]
        elif gerund := re.search(r" [a-z]+ing$", sentence.text[first:last]):
            last = first + gerund.start()
        quoted = sentence.plain[first] == QUOTED and sentence.text[first] == "`"
        if not (quoted or _is_tool(sentence, (first, last)) or _capitalised(sentence, first, last)):
            break
        spans.append((first, last))
    return spans


def known_tools(sentence: Sentence, start: int, limit: int) -> list[Span]:
    return [span for span in named_tools(sentence, start, limit) if _is_tool(sentence, span)]


def tools(sentence: Sentence, start: int, limit: int) -> list[Span]:
    """After a plain "I use", a short common noun will do as well."""
    if named := named_tools(sentence, start, limit):
        return named
    if _HAN.search(sentence.plain, max(start - 2, 0), start + 1) or sentence.plain.startswith(("the ", "my "), start):
        return []
    spans = _listed(sentence, start, _end(sentence, start, limit, "preposition"), 3)
    return [_without_article(sentence, span) for span in spans]


def decision(sentence: Sentence, start: int, limit: int) -> list[Span]:
    stop = re.compile(r"[,;:!，。；！(]|\.(?!\w)| -|- | (?:because|but|so|since|as|due|and (?:i|we|it|now))\b|$")
    end = stop.search(sentence.plain, start, limit)
    first, last = _trimmed(sentence, start, end.start() if end else limit)
    words = sentence.plain[first:last]
    empty = len(words) < 2 or re.fullmatch(r"(?:\w+ ){0,2}(?:it|that|this|them|one|so|the|following)(?: \w+)?", words)
    undecided = words.startswith(("不了", "权")) or _cue("asked").search(words)
    return [] if empty or undecided or len(words) > 160 else [(first, last)]


def _shaped(shape: str) -> Reader:
    """A value that one pattern describes whole, or a list of such."""

    def read(sentence: Sentence, start: int, limit: int) -> list[Span]:
        spans = []
        while match := _cue(shape).match(sentence.plain, start, limit):
            spans.append(match.span())
            if not (separator := _cue("separator").match(sentence.plain, match.end())):
                break
            start = separator.end()
        return spans

    return read


_READERS: dict[str, Reader] = {
    reader.__name__: reader
    for reader in (
        *(proper, place, destination, employer, person, introduction, caller),
        *(things, tastes, choice, named_tools, known_tools, tools, decision),
    )
}


def reader(name: str) -> Reader:
    """One of the functions above, or a shape of values.toml."""
    return _READERS.get(name) or _shaped(name)
