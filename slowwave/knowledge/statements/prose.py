"""A message as sentences in the speaker's own voice. Code, quotations and pasted text are blanked out in place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from slowwave.knowledge.statements.classifier import Odds, classify
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.features import particulars
from slowwave.knowledge.statements.pastes import without_pastes
from slowwave.text.cues import cues
from slowwave.text.sentences import CLOSERS, sentence_spans
from slowwave.text.terms import simplified

QUOTED = "¤"
_LONGEST_SENTENCE = 1000
_LINE = re.compile("[^\n]+")
_LAST_MARKS = tuple(".!?。！？")
_MAY_HOLD_BLOCKS = re.compile(r"[\n`<\[]")
_MAY_QUOTE = re.compile("[\"“「『`《'](?<!\\w')")


@dataclass(eq=False)
class Sentence:
    """`plain` is `text` folded and with quotations blanked, so a place in one is the same place in the other."""

    text: str
    plain: str
    offset: int

    @property
    def end(self) -> int:
        return self.offset + len(self.text)

    @property
    def is_question(self) -> bool:
        return self.plain.rstrip("!！").endswith(("?", "？"))

    @property
    def corrects(self) -> bool:
        return bool(pattern("prose", "correcting").match(self.plain))

    @cached_property
    def odds(self) -> Odds:
        return classify(self.text, self.plain)

    @cached_property
    def particulars(self) -> int:
        return particulars(self.plain)

    def part(self, start: int, end: int | None = None) -> "Sentence":
        if start == 0 and end in (None, len(self.text)):
            return self
        return Sentence(self.text[start:end], self.plain[start:end], self.offset + start)


class _Folding(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        variants = {pair[0]: pair[1] for pair in cues("prose")["variants"].split()}
        letter = " " if chr(code) in "\u00a0\u3000" else variants.get(chr(code), chr(code))
        self[code] = simplified(letter)[0]
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case and simplified script, character for character."""
    return (text if text.isascii() else text.translate(_FOLDING)).lower()


def unquoted(folded: str) -> str:
    if not _MAY_QUOTE.search(folded):
        return folded
    return pattern("prose", "quotations").sub(lambda quotation: QUOTED * len(quotation[0]), folded)


def own_words(folded: str, *, is_note: bool = False) -> str:
    """A note is its author's own document, so headings do not make it a pasted one."""
    plain = folded.replace("\r\n", " \n").replace("\r", "\n")
    if not plain[:1].isalpha() or ":" in plain[:9] or _MAY_HOLD_BLOCKS.search(plain):
        if not is_note:
            plain = pattern("prose", "elements").sub(_blank, pattern("prose", "fences").sub(_blank, plain))
            plain = plain[: heading.start()] if (heading := pattern("prose", "heading").search(plain)) else plain
        plain = pattern("prose", "blocks").sub(_blank, plain)
    return without_pastes(unquoted(plain), is_note=is_note)


def hearsay(plain: str) -> re.Match[str] | None:
    """The first word that reports what someone else said."""
    return next((word for word in pattern("prose", "reported").finditer(plain) if word["hearsay"]), None)


def _blank(block: re.Match[str]) -> str:
    return "\n" * len(block[0])


def between(joints: re.Pattern[str], plain: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch that the joints leave."""
    end = len(plain) if end is None else end
    for joint in joints.finditer(plain, start, end):
        yield start, joint.start()
        start = joint.end()
    yield start, end


def _spans(plain: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(plain):  # line by line, since blanked blocks are long
        for start, end in sentence_spans(line[0]):
            span = line.start() + start, line.start() + end
            if end - start > _LONGEST_SENTENCE:  # dictated text runs on with commas alone
                yield from between(pattern("tellings", "joint"), plain, *span)
            else:
                yield span


def sentences(text: str, plain: str) -> Iterator[Sentence]:
    """`plain` is the text's `own_words`."""
    for (start, end), (_, following) in pairwise([*_spans(plain), (0, len(plain))]):
        words = plain[start:end]
        if (closed := words.rstrip(CLOSERS)).endswith(_LAST_MARKS):
            words = closed
        # A short sentence may take back the one before it: "Just kidding."
        reach = following if following - end < 25 else end
        if 2 < len(words) <= _LONGEST_SENTENCE and not pattern("prose", "joking").search(plain, start, reach):
            yield Sentence(text[start : start + len(words)], words, start)


@lru_cache(maxsize=32)  # a reply that leans on a message reads it again
def read(text: str, is_note: bool) -> tuple[str, list[Sentence]]:
    """Its `own_words`, and their sentences."""
    plain = own_words(fold(text), is_note=is_note)
    return plain, list(sentences(text, plain))
