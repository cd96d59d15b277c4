"""The parts of a message that a later reply may lean on: what it tells, asks or remarks, and its photo."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from slowwave.knowledge.statements.clauses import asserts, clauses, parts, refers_back
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.features import NAME, kinds, tokens
from slowwave.knowledge.statements.prose import Sentence, read
from slowwave.knowledge.statements.topics import topic

Sort = Literal["telling", "question", "remark", "photo"]
_END = 600  # characters at the end of a long message, which is what a reply answers
_LONGEST = 80
_SEEN_AS_THEY_ARE = ("<small>", "<pointing>", "<asking>")  # other listed words are seen as their kind
_PLURAL = re.compile(r"[a-z]{2}[^ ius]s\b")


class Mention(NamedTuple):
    text: str
    start: int
    sort: Sort
    topic: set[str]
    features: set[str]  # those that are the same for every reply
    is_news: bool = False  # a plain fact, with which a new subject may begin

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@lru_cache(maxsize=64)  # the next few replies ask for them again
def mentions_in(text: str) -> list[Mention]:
    """Without its questions, since nobody replies to their own."""
    return list(_spoken([each for each in clauses(_last_sentences(text)) if asserts(each)]))


def questions_in(text: str) -> list[Mention]:
    if "?" not in text and "？" not in text:
        return []
    asked = clauses(each for each in _last_sentences(text) if each.is_question)
    return list(_spoken([each for each in asked if each.is_question]))


@lru_cache(maxsize=64)
def last_words(text: str) -> set[str]:
    return topic(text[-_END:])


def _last_sentences(text: str) -> Iterator[Sentence]:
    return (each for each in read(text, False)[1] if each.end > len(text) - _END)


def _spoken(said: list[Sentence]) -> Iterator[Mention]:
    for from_end, clause in zip(reversed(range(len(said))), said, strict=True):
        if not (short := [part for part in parts(clause) if len(part.text) <= _LONGEST and part.particulars]):
            continue
        fact, alone = clause.odds.fact, clause.odds.alone
        sort: Sort = "question" if clause.is_question else "telling" if fact > 0.5 else "remark"
        of_clause = {f"{sort}, fact:{int(fact * 3)}, alone:{int(alone * 4)}", f"from_end:{min(from_end, 3)}"}
        is_news = sort == "telling" and alone > 0.7
        for part in short:
            opens = part.offset == clause.offset
            features = of_clause | _features(part) | {f"opens:{opens}"}
            yield Mention(part.text, part.offset, sort, topic(part.plain), features, is_news and opens)


def _features(part: Sentence) -> set[str]:
    listed = kinds()
    found = {word if listed[word] in _SEEN_AS_THEY_ARE else listed[word] for word in listed.keys() & tokens(part.plain)}
    found.add(f"particulars:{min(part.particulars, 5)}")
    signs = {"name": NAME.search(part.text), "plural": _PLURAL.search(part.plain), "loose_pronoun": refers_back(part)}
    return found | {f"has:{name}" for name, present in signs.items() if present}


def photo_in(text: str) -> Iterator[Mention]:
    if text.endswith("]") and (photo := pattern("prose", "caption").search(text)) and len(photo["shown"]) <= _LONGEST:
        plural = {"has:plural"} if _PLURAL.search(photo["shown"]) else set()
        yield Mention(photo["shown"], photo.start("shown"), "photo", topic(photo["shown"]), {"photo", *plural})
