"""A message as sentences in the speaker's own voice. Code, quotations and pasted text are blanked out in place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from slowwave.knowledge.statements.notation import pattern
from slowwave.text.cues import cues
from slowwave.text.sentences import CLOSERS, sentence_spans
from slowwave.text.terms import simplified

QUOTED = "¤"
_LONGEST_SENTENCE = 1000
_MAY_HOLD_BLOCKS = re.compile(r"[\n`<\[]")
_COLON = re.compile("[:：]")
_MAY_QUOTE = re.compile("[\"“「『`《'](?<!\\w')")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`plain` is `text` folded and with quotations blanked, so a place in one is the same place in the other."""

    text: str
    plain: str
    offset: int

    @property
    def is_question(self) -> bool:
        return self.plain.rstrip("!！").endswith(("?", "？"))

    @property
    def corrects(self) -> bool:
        return bool(pattern("prose", "correcting").match(self.plain))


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


def own_words(folded: str) -> str:
    plain = folded.replace("\r", "\n")
    if not plain[:1].isalpha() or ":" in plain[:9] or _MAY_HOLD_BLOCKS.search(plain):
        plain = pattern("prose", "blocks").sub(lambda block: "\n" * len(block[0]), plain)
    if _MAY_QUOTE.search(plain):
        plain = pattern("prose", "quotations").sub(lambda quotation: QUOTED * len(quotation[0]), plain)
    play = pattern("prose", "play").search(plain)
    for colon in _COLON.finditer(plain, 0, play.start() if play else len(plain)):
        if handover := pattern("prose", "handover").search(plain, max(colon.start() - 70, 0), colon.start()):
            return plain[: handover.start()]
    return plain[: play.start()] if play else plain


def sentences(text: str, plain: str) -> Iterator[Sentence]:
    """`plain` is the text's `own_words`."""
    for (start, end), (_, following) in pairwise([*sentence_spans(plain), (0, len(plain))]):
        words = plain[start:end]
        if (closed := words.rstrip(CLOSERS)).endswith(tuple(".!?。！？")):
            words = closed
        # A short sentence may take back the one before it: "Just kidding."
        reach = following if following - end < 25 else end
        if 2 < len(words) <= _LONGEST_SENTENCE and not pattern("prose", "joking").search(plain, start, reach):
            yield Sentence(text[start : start + len(words)], words, start)
