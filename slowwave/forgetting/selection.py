"""Finds what a request to forget names, and where else the same words occur."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from slowwave.forgetting.erasures import ORDER, RECEIPT
from slowwave.knowledge.archive import tombstoned
from slowwave.knowledge.entities import Entities
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.text.names import name_key
from slowwave.text.sentences import sentences
from slowwave.text.terms import CJK
from slowwave.warehouse.filters import Not, Prefix, Range
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

# The records of authority and of erasure itself. They hold no memory.
PERMANENT = (ERASED, ORDER, RECEIPT, "grant", "policy", "verifier", "copy", "replay_of", "trial", "verdict", "move")
_ESCAPED = re.compile(r'["\\]')  # a copy inside JSON spells these otherwise
_SHORTEST, _LONGEST, _MOST = 20, 200, 50_000  # of probes: bytes, characters, and their number
_PAGE = 20_000


def everything(space: Space) -> Snapshot:
    """A snapshot that also shows the events which the gate refused."""
    snapshot = Snapshot(space)
    snapshot.manifest = replace(snapshot.manifest, refused=[])
    return snapshot


def by_id(snapshot: Snapshot, ids: Sequence[str]) -> list[Item]:
    items = [item for id in ids if (item := snapshot.get(id, any_time=True)).kind != ERASED]
    for item in items:
        if item.kind in PERMANENT:
            raise BadInputError(
                f'"{item.id}" is a record of kind {item.kind}, which holds no memory and is never erased.'
            )
    return items


def by_conversation(snapshot: Snapshot, conversation: str) -> list[Item]:
    return snapshot.find(conversation=conversation, any_time=True)


def by_source(snapshot: Snapshot, source: str) -> list[Item]:
    """From the file, from anything in the folder or archive, or from a source such as <stdin>."""
    path, found = Path(source).expanduser(), []
    for name in {source, os.path.normpath(path.absolute()), str(path.absolute()), str(path.resolve())}:
        for test in (name, *map(Prefix, {name + os.sep, name + "/"})):
            found += snapshot.find(source=test, derived=False, any_time=True)
    return found


def all_tombstoned(snapshot: Snapshot) -> list[Item]:
    marked = {mark.target or "" for mark in snapshot.of_kind("archive", key="tombstoned")}
    return list(snapshot.fetch(tombstoned(snapshot, marked), any_time=True).values())


def subject_pattern(snapshot: Snapshot, subject: str) -> re.Pattern[str]:
    """Matches the name, and those merged with it, as whole words of folded text."""
    if not name_key(subject):
        raise BadInputError("The subject is empty.")
    letter = f"[^\\W_{CJK}]"
    names = (
        (f"(?<!{letter})" if re.match(letter, key) else "")
        + re.escape(key)
        + (f"(?!{letter})" if re.match(letter, key[-1]) else "")
        for key in Entities(snapshot).keys(subject)
    )
    return re.compile("|".join(names))


def by_subject(snapshot: Snapshot, named: re.Pattern[str]) -> list[Item]:
    """All that the subject said or did, all that mentions it, and the words behind each claim about it."""
    found = [item for page in _pages(snapshot) for item in page if named.search(name_key(_labelled(item)))]
    claims = (item for item in found if item.kind == "claim" and item.derived)
    return [*found, *snapshot.fetch((id for claim in claims for id in claim.sources), any_time=True).values()]


def _labelled(item: Item) -> str:
    """A note may name its subject in its file's name alone."""
    return "\n".join([item.actor or "", item.conversation or "", *item.context, words_of(item)])


def words_of(item: Item) -> str:
    return "\n".join([item.text, *strings_in(list(item.body.values()))]) if item.body else item.text


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        # Names too: a tool's arguments may be keyed by a person.
        for inner in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from strings_in(inner)


def probes_of(items: Iterable[Item]) -> list[str]:
    """Sentences long enough that to find one elsewhere means a copy."""
    parts = (part for item in items for sentence in sentences(item.text) for part in _ESCAPED.split(sentence))
    probes = (part.strip(" \t.!?。！？#-*")[:_LONGEST] for part in parts)
    return list(dict.fromkeys(each for each in probes if len(each.encode()) >= _SHORTEST))[:_MOST]


def echoes(snapshot: Snapshot, probes: Sequence[str]) -> Iterator[tuple[Item, set[str]]]:
    """Each item that holds any of the probes, with those."""
    import polars as pl

    for page in _pages(snapshot) if probes else ():
        texts = pl.Series(map(words_of, page), dtype=pl.String)
        found = texts.str.extract_many(list(probes), overlapping=True)
        yield from ((page[place], set(found[place])) for place in (found.list.len() > 0).arg_true())


def _pages(snapshot: Snapshot) -> Iterator[list[Item]]:
    for derived in (False, True):
        after = 0
        while page := snapshot.find(
            seq=Range(after=after), kind=Not(PERMANENT), derived=derived, any_time=True, limit=_PAGE
        ):
            yield page
            after = page[-1].seq
