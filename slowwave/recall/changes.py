"""Where the agent left off, and what has arrived since a cycle wrote that down."""

from collections.abc import Collection

from slowwave.knowledge.archive import archived
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import standings
from slowwave.model.item import Item, to_json
from slowwave.model.report import counted, one_line
from slowwave.model.times import parse_time, to_micros
from slowwave.recall.scope import applies
from slowwave.warehouse.snapshot import ANY_OF, Snapshot

_LOOK_BACK = 200  # events
_FURTHEST = 50_000  # events, when looking for a project's last conversation
_MOST = 5  # lines of each sort
_THREADS = 3
_SAID = "+kind IN ('message', 'note') AND origin IN ('person', 'agent')"
_IN_CONTEXT = f"EXISTS (SELECT 1 FROM json_each(context) tag WHERE tag.value {ANY_OF})"
_RECORDED = "+kind IN ('claim', 'insight', 'retract', 'resolve')"


def last_worked_on(snapshot: Snapshot, state: Item | None, context: Collection[str] | None) -> list[str]:
    """The working state's lines that still stand. If all are of other projects, this project's are looked up."""
    if state is None:
        return []
    lines = [line for line in state.body["parts"].get("Last worked on", []) if applies(line["context"], context)]
    if context and not any(line["context"] for line in lines):
        basis = state.body["basis"]
        where = f"{_SAID} AND seq BETWEEN ?1 - {_FURTHEST} AND ?1 AND +occurred_at <= ? AND {_IN_CONTEXT}"
        given = basis["last_event"], to_micros(parse_time(basis["clock"])), to_json(list(context))
        if own := _threads(snapshot, _latest(snapshot, where, *given)):
            return own
    standing = {item.id for item in _standing(snapshot, list(snapshot.fetch(line["id"] for line in lines).values()))}
    return [line["text"] for line in lines if line["id"] in standing]


def changes_since(snapshot: Snapshot, state: Item | None, context: Collection[str] | None) -> list[str]:
    new, given = "seq > ?", list[object]([state.body["basis"]["last_event"] if state else 0])
    if state:  # also what had arrived by then, but was dated later
        dated = "SELECT seq FROM items INDEXED BY by_time WHERE occurred_at > ?"
        new = f"seq IN (SELECT seq FROM items WHERE seq > ? UNION {dated})"
        given.append(to_micros(parse_time(state.body["basis"]["clock"])))
    if context is not None:
        new += f" AND (context IS NULL OR {_IN_CONTEXT})"
        given.append(to_json(list(context)))
    said, records = (snapshot.count(f"{new} AND {sort}", *given) for sort in (_SAID, _RECORDED))
    threads = _threads(snapshot, _latest(snapshot, f"{new} AND {_SAID}", *given))
    recorded = _standing(snapshot, _latest(snapshot, f"{new} AND {_RECORDED}", *given))
    lines = [*_recorded_lines(snapshot, recorded[:_MOST], context), *threads]
    left = {"message": said - len(threads), "record": records - len(recorded[:_MOST])}
    rest = [counted(count, noun) for noun, count in left.items() if count]
    return [*lines, f"Also new: {', '.join(rest)}."] if rest else lines


def _recorded_lines(snapshot: Snapshot, items: list[Item], context: Collection[str] | None) -> list[str]:
    statuses = claim_statuses(snapshot, [item for item in items if item.kind == "claim"], context or ())
    lines = []
    for item in items:
        if item.kind == "resolve":
            lines.append(f"[#{item.target}] is now {item.body['status']}")
        elif item.kind != "retract":
            lines.append(f"{one_line(item.text, 200)} ({statuses.get(item.id, item.kind)}) [#{item.id}]")
        elif "retracted" in standings(snapshot, snapshot.fetch([item.target or ""]).values()).values():
            lines.append(f"[#{item.target}] was retracted")
    return lines


def _threads(snapshot: Snapshot, latest: list[Item]) -> list[str]:
    """From each of the latest conversations, the last thing of substance that a person said; else the last said."""
    threads: dict[str, list[Item]] = {}
    for item in _standing(snapshot, latest):
        threads.setdefault(item.conversation or item.id, []).append(item)
    best = [max(said, key=lambda i: (len(i.text.encode()) > 24, i.origin == "person")) for said in threads.values()]
    return [f"{item.occurred_at:%Y-%m-%d} {one_line(item.text, 160)} [#{item.id}]" for item in best[:_THREADS]]


def _latest(snapshot: Snapshot, where: str, *parameters: object) -> list[Item]:
    found = snapshot.select(where, *parameters, derived=False, order="seq DESC", limit=_LOOK_BACK)
    return sorted(found, key=lambda item: (item.occurred_at, item.seq), reverse=True)


def _standing(snapshot: Snapshot, items: list[Item]) -> list[Item]:
    standing, hidden = standings(snapshot, items), archived(snapshot, [item.id for item in items])
    return [item for item in items if standing[item.id] == "active" and item.id not in hidden]
