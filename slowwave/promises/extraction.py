"""Turns promises found in text into commitments, and closes them on evidence that they were kept."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from slowwave.knowledge.statements.prose import fold, own_words
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.kinds.promises import Commitment as CommitmentBody
from slowwave.model.kinds.promises import Resolve
from slowwave.promises.commitments import OPEN, described, perhaps_open
from slowwave.promises.detection import Promise, is_about, kept_hint, promise_hint, promises_in, reports_act, sentences
from slowwave.text.names import name_key
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot


def found_promises(snapshot: Snapshot, texts: Sequence[Item]) -> list[Item]:
    found: dict[str, Item] = {}
    for source in _matching(snapshot, texts, promise_hint()):
        for promise in promises_in(_unpasted(source), source.occurred_at, snapshot.policy.zone):
            item = _commitment(source, promise)
            found.setdefault(item.id, item)
    known = snapshot.fetch(found, any_time=True)
    return [item for item in found.values() if item.id not in known]


def _unpasted(source: Item) -> str:
    """A promise in a pasted mail is its writer's."""
    if source.kind != "message" or source.origin != "person":
        return source.text
    own = own_words(fold(source.text))
    if "\n" not in own:
        return source.text[: len(own)]
    return "".join("\n" if kept == "\n" else letter for letter, kept in zip(source.text, own, strict=False))


def _commitment(source: Item, promise: Promise) -> Item:
    # The same words again that day, or in a later version of a note, are the same promise.
    when = None if source.kind == "note" else promise.due_at or source.occurred_at.date()
    body = CommitmentBody(
        quote=promise.quote,
        priority=0,
        recipient=promise.recipient,
        act=promise.act,
        about=promise.about,
        received_at=source.received_at.isoformat(),
    )
    if promise.due_at:
        body.due_at = promise.due_at.isoformat()
    return Item(
        id=make_id("promise", source.actor, source.conversation, name_key(promise.quote), when),
        kind="commitment",
        occurred_at=source.occurred_at,
        time_exact=source.time_exact,
        text=promise.quote,
        actor=source.actor,
        role=source.role,
        origin=source.origin,
        conversation=source.conversation,
        context=source.context,
        needs_all=[source.id],
        body=body.as_dict(),
    )


def found_completions(snapshot: Snapshot, texts: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    """Resolutions that cite the words which report a found promise as kept. A stated promise is never closed so."""
    stored = perhaps_open(snapshot, derived=True)
    still_open = {promise.id for promise in described(snapshot, stored) if promise.status in OPEN}
    by_act: defaultdict[str, list[Item]] = defaultdict(list)
    for item in (*(item for item in stored if item.id in still_open and CommitmentBody.of(item).act), *new):
        by_act[CommitmentBody.of(item).act].append(item)
    if not by_act:
        return []
    closings = []
    for report in _matching(snapshot, [*texts, *_read_earlier(snapshot, texts, new)], kept_hint(set(by_act))):
        for sentence in sentences(report.text):
            # When the words fit two promises, which was kept is unknown, and both stay open.
            if len(kept := list(_kept(report, sentence, by_act))) == 1:
                by_act[CommitmentBody.of(kept[0]).act].remove(kept[0])
                closings.append(_closing(kept[0], report, sentence))
    return closings


def _read_earlier(snapshot: Snapshot, texts: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    """A promise can arrive after the report that it was kept."""
    if not new:
        return []
    return snapshot.find(
        occurred_at=Range(after=min(item.occurred_at for item in new)),
        seq=Range(before=texts[0].seq),
        kind=SPOKEN,
        derived=False,
        order="occurred_at",
        limit=snapshot.policy.budget.rows,
    )


def _kept(report: Item, sentence: str, by_act: dict[str, list[Item]]) -> Iterator[Item]:
    for act, promises in by_act.items():
        for by_promiser in (side for side in (True, False) if reports_act(sentence, act, side)):
            for item in promises:
                body = CommitmentBody.of(item)
                together = item.conversation is not None and item.conversation == report.conversation
                if by_promiser != ((item.actor, item.origin) == (report.actor, report.origin)):
                    continue
                if not (by_promiser or together or name_key(body.recipient or "") == name_key(report.actor or "?")):
                    continue
                promise = Promise(item.text, None, body.recipient, act, body.about)
                after = report.occurred_at >= item.occurred_at and report.id not in item.needs_all
                if after and is_about(sentence, promise, by_promiser, together):
                    yield item


def _closing(promise: Item, report: Item, sentence: str) -> Item:
    return Item(
        id=make_id("kept", promise.id, report.id),
        kind="resolve",
        occurred_at=report.occurred_at,
        target=promise.id,
        needs_all=[report.id],
        body=Resolve(status="fulfilled", quote=sentence).as_dict(),
    )


def _matching(snapshot: Snapshot, texts: Sequence[Item], pattern: str) -> list[Item]:
    """The words of people and agents that match and still stand, oldest first."""
    import polars as pl

    own = [item for item in texts if item.origin in SPEAKERS]
    hits = pl.Series([item.text for item in own], dtype=pl.String).str.to_lowercase().str.contains(pattern)
    found = [own[place] for place in hits.arg_true()]
    liveness = item_states(snapshot, found)
    return sorted((item for item in found if liveness[item.id] == "active"), key=lambda i: (i.occurred_at, i.seq))
