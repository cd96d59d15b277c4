"""Shorthands for writing events and running parts of a cycle."""

import json
import socket
import time
from contextlib import contextmanager

from slowwave.cycle import Cycle
from slowwave.model.access import CYCLE
from slowwave.model.times import parse_time
from slowwave.session import apply_step
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def noon(date):
    """ "03-14" is noon on 14 March 2025, UTC."""
    return f"2025-{date}T12:00:00Z"


def event(type, id, date, **fields):
    return {"type": type, "id": id, "at": noon(date), **fields}


def said(id, date, text, actor="mei", **fields):
    return event("message", id, date, text=text, actor=actor, **{"conversation": date, **fields})


def claimed(id, date, predicate, value, actor="mei", subject="mei", **fields):
    return event("claim", id, date, actor=actor, subject=subject, predicate=predicate, value=value, **fields)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def column(memory, query):
    return [next(iter(row.values())) for row in memory.sql(query).rows]


def space_of(memory):
    return memory._session.space


def snapshot_of(memory, date=None):
    return Snapshot(space_of(memory), date and parse_time(noon(date)))


def sleep(memory, date, *paths, **options):
    """A whole cycle, which must complete."""
    report = memory.sleep(*paths, at=noon(date), direct=True, **options)
    assert report.status == "completed", report.error
    return report


def run_steps(memory, date, *steps):
    """Only these steps, or the steps of these named stages, through the gate: far quicker than a cycle."""
    cycle = Cycle(f"cycle-{date}", 1, parse_time(noon(date)), memory._session.settings)
    for step in (each for given in steps for each in (STAGES[given] if isinstance(given, str) else [given])):
        more = True
        while more:
            more = _apply(memory, cycle.start, lambda snapshot, step=step: step(snapshot, cycle), cycle.id)[0].more


def refused_by(memory, date="06-01", *, items=(), **tables):
    """Proposes derived items, or rows by table, and returns the names of the checks that refused any."""
    changes = Changes().derive(items)
    for table, rows in tables.items():
        changes.add(table, rows)
    return {refusal.check for refusal in _apply(memory, parse_time(noon(date)), lambda _: changes)[1].refusals}


def _apply(memory, clock, step, cycle=None):
    return apply_step(space_of(memory), clock, step, CYCLE, "test", cycle, with_inbox=True)


def a_month():
    """Events that give every stage something to do."""
    return [
        said("m1", "01-06", "I live in Ghent. The kiln failed because the thermocouple was loose."),
        said("m2", "01-08", "We decided to fire at 1240 degrees. Lesson: check the thermocouple before each firing."),
        said("m3", "01-15", "我住在台南。今天的釉藥測試成功了。", actor="lin"),
        said("m4", "01-28", "I moved to Leuven."),
        claimed("c1", "01-07", "timezone", "CET", subject="studio"),
        claimed("c2", "01-09", "timezone", "CST", subject="studio", actor="lin"),
        event("commitment", "p1", "01-07", text="Send the glaze samples", due_at=noon("01-14")),
        event("watch", "w1", "01-07", kind="silence", match={"actor": "supplier"}, due_at=noon("01-12")),
        event("skill", "s1", "01-10", name="bisque-fire", family="firing", procedure=["dry", "load", "ramp slowly"]),
        event("task", "t1", "01-10", action="consolidate"),
    ]


def contents(memory):
    """Every table's rows, less what says when or in which commit they were written."""
    from slowwave.warehouse.catalog import tables

    incidental = (
        "commit_no",
        "cycle",
        "received_at",
        "seconds",
        "flow_run",
        "stages",
        "seq",
        "watermark",
        "last_derived",
    )
    found = {}
    for table in tables():
        if table.name not in ("gate_results", "cycle_log"):
            kept = ", ".join(f'"{name}"' for name in table.types if name not in incidental)
            rows = memory.sql(f"select {kept} from {table.name}").rows
            # The working state names the commit that it was built from.
            found[table.name] = sorted(row["text"] if row.get("kind") == "working_state" else str(row) for row in rows)
    found["cycles"] = memory.sql("select id, started_at, status, pending from cycles order by number").rows
    return found


def eventually(condition, seconds=180, pause=0.25):
    """Waits for another process. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def ask_prefect(method, url, **request):
    """The server answers 503 while its SQLite is busy. Prefect's own client tries again, and raises other errors."""
    from prefect.client.base import PrefectHttpxSyncClient

    with PrefectHttpxSyncClient(timeout=60, trust_env=False) as client:
        return client.request(method, url, **request)


@contextmanager
def reserved_port():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
