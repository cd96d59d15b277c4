"""An extractive digest of one week."""

import re
from collections import Counter

from slowwave.knowledge.validity import SUMMARISED, standings
from slowwave.model.item import Item
from slowwave.model.times import to_micros
from slowwave.rules.periods import week_span
from slowwave.rules.terms import terms
from slowwave.warehouse.snapshot import Snapshot

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def digest_week(snapshot: Snapshot, week: str) -> Item | None:
    """The rarest-worded sentences, up to a quarter of the text. None if the latest digest is up to date."""
    start, end = week_span(week, snapshot.policy.zone)
    entries = snapshot.select(
        f"occurred_at >= ? AND occurred_at < ? AND +{SUMMARISED}", to_micros(start), to_micros(end)
    )
    standing = standings(snapshot, entries)
    sentences = [
        (s, e.id) for e in entries if standing[e.id] == "active" for s in _SENTENCE_END.split(e.text) if terms(s)
    ]
    frequency = Counter(term for sentence, _ in sentences for term in terms(sentence))
    size = sum(len(sentence) for sentence, _ in sentences)
    room, kept = size if size < 1000 else min(size // 4, 8000), set()
    for line in sorted(
        sentences, key=lambda line: -sum(1 / frequency[t] for t in terms(line[0])) / (len(line[0]) + 40)
    ):
        if len(line[0]) <= room:
            kept.add(line)
            room -= len(line[0])
    earlier = snapshot.of_kind("digest", key=week)
    if not kept or (earlier and earlier[-1].body["covers"]["last_event"] == snapshot.last_seq):
        return None
    return Item(
        id=f"digest-{week}-v{len(earlier) + 1}",
        kind="digest",
        occurred_at=snapshot.clock,
        text="\n".join(f"- {sentence} [#{id}]" for sentence, id in sentences if (sentence, id) in kept),
        key=week,
        replaces=earlier[-1].id if earlier else None,
        needs_all=sorted({id for _, id in kept}),
        body={"tier": "week", "covers": {"from": start, "until": end, "last_event": snapshot.last_seq}},
    )
