"""Works out everything that must go with the items that were named."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from slowwave.forgetting.erasures import DECISIONS, Order, Row
from slowwave.forgetting.selection import PERMANENT, echoes, probes_of, strings_in
from slowwave.knowledge.archive import held
from slowwave.model.item import SYSTEM, Item
from slowwave.model.kinds.distill import Coverage
from slowwave.model.kinds.knowledge import Covering
from slowwave.model.times import parse_time, to_micros
from slowwave.text.names import name_key
from slowwave.warehouse.filters import Not
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot


@dataclass
class Plan:
    named: dict[str, Item] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)  # the named ones, and all that goes with them
    rebuilt: set[str] = field(default_factory=set)  # derived ones, which go only because something else does
    stripped: dict[str, Item] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # other evidence that holds the same words, or their source
    probes: list[str] = field(default_factory=list)  # sentences that must then occur nowhere


def plan_erasure(snapshot: Snapshot, named: Iterable[Item], subject: re.Pattern[str] | None = None) -> Plan:
    plan = Plan({item.id: item for item in named if item.kind not in PERMANENT})
    events = [item for item in plan.named.values() if not item.derived]
    _follow(snapshot, plan, [*plan.named.values(), *_other_versions(snapshot, events, derived=False)])
    for_good = [item for item in plan.named.values() if item.derived and item.id not in plan.rebuilt]
    _follow(snapshot, plan, list(_other_versions(snapshot, for_good, derived=True)))
    probes = probes_of(item for item in plan.items.values() if not item.derived)
    others = [(item, found) for item, found in echoes(snapshot, probes) if item.id not in plan.items]
    said = [(item, found) for item, found in others if not _is_copy(item, plan)]
    still_said = {probe for _, found in said for probe in found}
    copies = [item for item, found in others if found - still_said and item.id not in plan.stripped]
    plan.rebuilt.update(item.id for item in copies if item.derived)
    _follow(snapshot, plan, copies)
    behind = [id for item in for_good for id in item.sources]
    plan.kept = [id for id in dict.fromkeys([*behind, *(item.id for item, _ in said)]) if id not in plan.items]
    plan.probes = [probe for probe in probes if probe not in still_said]
    plan.refusals = _refusals(snapshot, plan, subject)
    plan.held = sorted(held(snapshot, plan.items))
    return plan


def _is_copy(quoting: Item, plan: Plan) -> bool:
    """Whether it merely repeats the words. What someone said on their own account is theirs, and stays."""
    return _is_own(quoting) or quoting.origin == "injected" or any(id in plan.items for id in quoting.sources)


def _is_own(item: Item) -> bool:
    """Whether slowwave wrote it, or had it written."""
    return item.derived or item.origin == SYSTEM or item.kind == "answer"


def plan_stragglers(snapshot: Snapshot, order: Order) -> Plan:
    """What was made from the erased items while their erasure was under way, or interrupted."""
    gone, plan = {row.was for row in order.rows if row.id == row.was and not row.stripped}, Plan()
    _follow(snapshot, plan, [], gone)
    plan.stripped.clear()
    plan.refusals = _refusals(snapshot, plan, None, gone)
    plan.held = sorted(held(snapshot, plan.items))
    return plan


def _other_versions(snapshot: Snapshot, layer: list[Item], derived: bool) -> Iterator[Item]:
    """An edited note, a corrected message or a lesson says much the same in each of its versions."""
    seen = {item.id for item in layer}
    while layer:
        earlier = [item.replaces for item in layer if item.replaces]
        found = snapshot.find(id=earlier, derived=derived, any_time=True)
        found += snapshot.find(replaces=[item.id for item in layer], id=Not(earlier), derived=derived, any_time=True)
        found.sort(key=lambda item: item.seq)
        layer = [item for item in found if item.id not in seen and item.kind != ERASED]
        seen.update(item.id for item in layer)
        yield from layer


def _follow(snapshot: Snapshot, plan: Plan, start: Sequence[Item], gone: Collection[str] = ()) -> None:
    """Adds the items, then whatever rests on one or is about one, to any depth."""
    plan.items |= {item.id: item for item in start}
    layer = [*(item.id for item in start), *gone]
    while layer:
        about = snapshot.find(target=layer, any_time=True)
        found, layer = [*snapshot.dependents(layer, any_time=True), *about], []
        for item in (item for item in found if item.kind not in PERMANENT):
            if item.derived:
                plan.rebuilt.add(item.id)
            elif item.id in plan.items:
                continue
            elif item.kind in DECISIONS and item.target in plan.rebuilt:
                plan.stripped[item.id] = item
                continue
            elif _has_other_grounds(snapshot, item, lambda id: id in plan.items or id in gone):
                continue
            if item.id not in plan.items:
                plan.items[item.id] = item
                layer.append(item.id)


def _has_other_grounds(snapshot: Snapshot, event: Item, is_gone: Callable[[str], bool]) -> bool:
    """Evidence is not rebuilt. So one that rests on any of several inputs stays while another does."""
    if _is_own(event) or any(map(is_gone, [event.target or "", *event.needs_all])):
        return False
    others = snapshot.fetch((id for id in event.needs_any if not is_gone(id)), any_time=True)
    return any(other.kind != ERASED for other in others.values())


def _refusals(snapshot: Snapshot, plan: Plan, subject: re.Pattern[str] | None, gone: Collection[str] = ()) -> list[str]:
    if not snapshot.manifest.tables.get("quarantine"):
        return []
    ids, found = plan.items.keys() | gone, []
    for row in snapshot.sql("SELECT id, reason, content FROM quarantine"):
        values = [row["reason"], *strings_in(row["content"])]
        words = "\n".join(values)
        quotes = any(probe in words for probe in plan.probes) or (subject and subject.search(name_key(words)))
        # A nested body is stored as JSON text, and a summary cites as [#id].
        if quotes or not ids.isdisjoint([*values, *re.findall(r'(?<=\[#)[^\]]+|(?<=")[^"]+(?=")', words)]):
            found.append(row["id"])
    return found


def order_for(snapshot: Snapshot, plan: Plan) -> Order:
    succeeded = _succeeded(snapshot, plan)
    cited = {
        id
        for item in snapshot.dependents(plan.rebuilt, any_time=True)
        if item.id not in plan.items
        for id in item.sources
    }
    # A rebuilt item may want its old id. Every other id stays taken, so that the same thing cannot come back.
    free = plan.rebuilt - succeeded - cited
    rows = [
        Row(
            seq=item.seq,
            derived=item.derived,
            was=id,
            id=f"$erased-{item.seq}" if id in free else id,
            replaces=item.replaces if id in succeeded else None,
        )
        for id, item in plan.items.items()
    ]
    rows += [
        Row(seq=i.seq, derived=False, was=id, id=id, stripped=True)
        for id, i in plan.stripped.items()
        if id not in plan.items
    ]
    rebuilt = [plan.items[id] for id in sorted(plan.rebuilt)]
    covers = (Coverage.over(span) for item in rebuilt if (span := Covering.of(item).covers))
    return Order(
        rows=rows,
        refusals=plan.refusals,
        revisit=sorted({*plan.kept, *(id for item in rebuilt for id in item.sources)} - plan.items.keys()),
        spans=sorted({(to_micros(parse_time(span.from_)), to_micros(parse_time(span.until))) for span in covers}),
    )


def _succeeded(snapshot: Snapshot, plan: Plan) -> set[str]:
    """Those with a later version that stays. They stay in the chain, or an earlier version would be current again."""
    newer = snapshot.find(replaces=list(plan.items), any_time=True)
    found: set[str] = set()
    for id in (item.replaces for item in newer if item.id not in plan.items):
        while id in plan.items and id not in found:
            found.add(id)
            id = plan.items[id].replaces
    return found
