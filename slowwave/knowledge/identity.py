"""Finds names that may be one entity. A shared strong key can merge them; a likeness only asks a person."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from slowwave.knowledge.authority import is_extracted
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.entities import Entities, merge_record
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Claim, IndexEntry, Merge, Review
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.text.names import name_blocks, name_key, similar
from slowwave.warehouse.snapshot import Snapshot

# Index entries, each resting on a claim: who has this strong key, and whose name falls in this block.
_STRONG_KEY, _NAME = "identity_key", "entity"
_COMPARED = 30  # a block with more names than this says nothing about any of them
_SUGGESTED = 3


def match_identities(snapshot: Snapshot, claims: Collection[Item]) -> list[Item]:
    """Index entries for these new claims, and the merges and suggestions that they give rise to."""
    supports = [claim for claim in claims if Claim.of(claim).stance == "support"]
    keyed = [claim for claim in supports if Claim.of(claim).predicate in snapshot.policy.beliefs.strong_keys]
    entities = Entities(snapshot)
    by_key = list(_by_strong_key(snapshot, entities, keyed))
    matched = {pair for item in by_key if (pair := _pair_in(item))}
    return by_key + [item for item in _by_name(snapshot, entities, supports) if _pair_in(item) not in matched]


def _pair_in(item: Item) -> str | None:
    """The two names that a merge joins, or that a task asks about."""
    return Merge.of(item).pair if item.kind == "merge" else TaskBody.of(item).pair


def _entry(kind: str, key: str, claim: Item, distinct: str | None) -> Item:
    body = IndexEntry(subject=Claim.of(claim).subject).as_dict()
    id = make_id(kind, key, distinct)
    return Item(id=id, kind=kind, occurred_at=claim.occurred_at, key=key, needs_all=[claim.id], body=body)


def _by_strong_key(snapshot: Snapshot, entities: Entities, claims: list[Item]) -> Iterator[Item]:
    holders: defaultdict[str, list[Item]] = defaultdict(list)
    for claim in claims:
        holders[f"{Claim.of(claim).predicate}:{name_key(Claim.of(claim).value)}"].append(claim)
    for key, new in holders.items():
        yield from (_entry(_STRONG_KEY, key, claim, claim.id) for claim in new)
        earlier = snapshot.find(kind=_STRONG_KEY, key=key, derived=True, limit=_COMPARED)
        sharing = [*snapshot.fetch(entry.needs_all[0] for entry in earlier).values(), *new]
        if len({claim.key for claim in sharing}) > 1:
            statuses = claim_statuses(snapshot, sharing)
            accepted = sorted((c for c in sharing if statuses[c.id] == "accepted"), key=_is_vouched)
            yield from _joined(snapshot, entities, list({claim.key: claim for claim in accepted}.values()))


def _is_vouched(claim: Item) -> bool:
    """Anyone can say "my address is ..." and give another's, so words in a message never merge by themselves."""
    return claim.trusted and not is_extracted(claim)


def _joined(snapshot: Snapshot, entities: Entities, claims: list[Item]) -> Iterator[Item]:
    """Each subject goes to the one with the fullest name."""
    claims.sort(key=lambda claim: (not _is_vouched(claim), -len(claim.key or ""), claim.key))
    for claim in claims[1:_COMPARED]:
        first, names = claims[0], (Claim.of(claim).subject, Claim.of(claims[0]).subject)
        if entities(names[0]) == entities(names[1]) or _were_parted(snapshot, *names):
            continue
        if snapshot.policy.beliefs.merge_on_strong_keys and _is_vouched(claim) and _is_vouched(first):
            inputs = [claim.id, first.id]
            merge = merge_record(make_id("merge", inputs), *names, max(claim.occurred_at, first.occurred_at), inputs)
            Merge.of(merge).pair = _pair(*names)
            yield merge
        else:
            yield _suggestion(snapshot, *names, [claim.id, first.id], f"they share one {Claim.of(claim).predicate}", 2)


def _by_name(snapshot: Snapshot, entities: Entities, claims: list[Item]) -> Iterator[Item]:
    firsts = {claim.key: claim for claim in reversed(claims)}
    entries = [_entry(_NAME, block, claim, key) for key, claim in firsts.items() for block in name_blocks(key or "")]
    known = snapshot.fetch((entry.id for entry in entries), any_time=True)
    blocks: dict[str | None, list[Item]] = {}
    for entry in (entry for entry in entries if entry.id not in known):
        yield entry
        if entry.key not in blocks:
            blocks[entry.key] = snapshot.find(kind=_NAME, key=entry.key, derived=True, limit=_COMPARED)
        if len(block := blocks[entry.key]) < _COMPARED:
            name = IndexEntry.of(entry).subject
            alike = [other for other in block if similar(name, IndexEntry.of(other).subject)]
            for other in alike[:_SUGGESTED]:
                source, target = sorted((name, IndexEntry.of(other).subject), key=lambda n: (len(n), n))
                if entities(source) != entities(target) and not _were_parted(snapshot, source, target):
                    inputs = [*entry.needs_all, *other.needs_all]
                    yield _suggestion(snapshot, source, target, inputs, "their names are alike", 0)
            block.append(entry)


def _pair(one: str, other: str) -> str:
    return make_id("pair", sorted((name_key(one), name_key(other))))


def _were_parted(snapshot: Snapshot, one: str, other: str) -> bool:
    """Whether a person has withdrawn a merge of the two, or rejected the suggestion."""
    keys = name_key(one), name_key(other)
    merges = snapshot.find(kind="merge", key=keys, body={"into": keys})
    decisions = snapshot.targeting([make_id("task", "resolve_identity", _pair(one, other))], "review")
    rejected = any(Review.of(decision).decision == "reject" for decision in decisions)
    return rejected or bool(snapshot.targeting([merge.id for merge in merges], "unmerge", any_time=True))


def _suggestion(snapshot: Snapshot, source: str, target: str, inputs: list[str], reason: str, priority: int) -> Item:
    pair = _pair(source, target)
    return Item(
        id=make_id("task", "resolve_identity", pair),
        kind="task",
        occurred_at=snapshot.clock,
        text=f'"{source}" may be "{target}": {reason}.',
        target=inputs[0],
        needs_all=inputs,
        body=TaskBody(action="resolve_identity", priority=priority, source=source, into=target, pair=pair).as_dict(),
    )
