"""Explores a running application, and scores the result against the truth that its own server printed.

The password is in SLOWWAVE_APP_PASSWORD. Use a copy of the application that nobody else is using.
"""

import argparse
import json
import os
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import combinations
from pathlib import Path

from slowwave import Memory

FIELDS = """
    WITH RECURSIVE family(path, page) AS (
        SELECT path, page FROM menu_nodes
        UNION SELECT f.path, p.id FROM family f JOIN app_pages p ON p.parent = f.page
    )
    SELECT f.path, c.name, c.label FROM family f JOIN app_controls c USING (page) WHERE c.control = 'field'"""
DOMAINS = """
    SELECT m.path, l.concept_name AS name FROM menu_nodes m JOIN app_links l ON l.subject = m.page
    WHERE l.relation = 'page belongs to domain'"""


def tables(database):
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True, timeout=60)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: Counter(db.execute(f'SELECT * FROM "{name}"')) for name in names if name != "sqlite_sequence"}


def score(memory, truth):
    """A field counts if the entry that leads to its form also led to a field of that name or label."""
    nodes, controls = memory.sql("SELECT path, page FROM menu_nodes").rows, memory.sql(FIELDS).rows
    paths = [node["path"] for node in nodes]
    true = [entry["path"] for entry in truth]
    registered = [entry["path"] for entry in truth if not entry.get("unregistered")]
    figures = {
        "true paths found": f"{sum(entry['path'] in paths for entry in truth)} of {len(truth)}",
        "entries that are true": f"{sum(path in true for path in paths)} of {len(paths)}",
        "entries that are in the registry": f"{sum(path in registered for path in paths)} of {len(paths)}",
        "paths missed": [" > ".join(path) for path in true if path not in paths],
        "other entries": [" > ".join(path) for path in paths if path not in true],
        "entries whose page was seen": sum(node["page"] is not None for node in nodes),
    }
    if controls:
        missed, total = [], sum(len(entry["fields"]) for entry in truth)
        for entry in truth:
            below = [c for c in controls if c["path"] == entry["path"] or _stands_in(c["path"], entry, truth)]
            seen = {text.casefold() for control in below for text in (control["name"], control["label"]) if text}
            absent = [f["name"] for f in entry["fields"] if not {f["name"], f["label"].casefold()} & seen]
            missed += [f"{' > '.join(entry['path'])}: {name}" for name in absent]
        figures |= {"true form fields found": f"{total - len(missed)} of {total}", "fields missed": missed}
    return figures


def score_domains(memory, truth):
    """Over all pairs of entries whose module is known: are those in one domain those in one module?"""
    domains = {tuple(row["path"]): row["name"] for row in memory.sql(DOMAINS).rows}
    known = [(entry["module"], domains.get(tuple(entry["path"]))) for entry in truth if entry.get("module")]
    pairs = [(a[0] == b[0], a[1] is not None and a[1] == b[1]) for a, b in combinations(known, 2)]
    right = sum(module and domain for module, domain in pairs)
    return {
        "grouped pairs that share a module": f"{right} of {sum(domain for _, domain in pairs)}",
        "pairs of a module that are grouped": f"{right} of {sum(module for module, _ in pairs)}",
        "domains": dict(Counter(domains.values())),
    }


def score_questions(memory, file):
    """A line has a question, a tab, and the ends of the paths that answer it; or "-" if nothing does."""
    lines, wrong = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()], []
    for question, answers in lines:
        first = next((" > ".join(place.path) for place in memory.app_where(question).places), "-")
        if not any(f" > {first}".endswith(f" > {answer}") for answer in answers.split("|")):
            wrong.append(f"{question} {first}")
    return {"questions right first": f"{len(lines) - len(wrong)} of {len(lines)}", "answered otherwise": wrong}


def _stands_in(path, entry, truth):
    """Wagtail's Pages opens a browser of pages, whose entries are in no registry."""
    return path[:-1] == entry["path"] and all(other["path"] != path for other in truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("truth", type=Path, help="the output of one of the *_truth scripts")
    parser.add_argument("database", type=Path, help="the application's SQLite file")
    parser.add_argument("--user", default="admin")
    parser.add_argument("--level", type=int, choices=(2, 3), default=2)
    parser.add_argument("--profile", type=Path)
    parser.add_argument("--questions", type=Path, help="a file from the folder questions")
    parser.add_argument("--peer", action="store_true", help="time tryton_peer.py too")
    parser.add_argument("--home", help="keep the memory here")
    given = parser.parse_args()

    def watch(_=None):  # after each step, because some rows come and go
        changed.update(name for name, rows in tables(given.database).items() if rows != before[name])

    before, changed = tables(given.database), set()
    with tempfile.TemporaryDirectory() as scratch:
        # Comparing the tables takes time, so a timed run compares them only at its end.
        memory = Memory(given.home or scratch, **({} if given.peer else {"progress": watch}))
        began = time.monotonic()
        options = {"user": given.user, "level": given.level, "profile": given.profile, "direct": not given.peer}
        report = memory.explore(given.url, app="app", **options)
        seconds = time.monotonic() - began
        watch()
        figures = {"status": report.status, "seconds": round(seconds), "tables changed": sorted(changed)}
        truth = json.loads(given.truth.read_text(encoding="utf-8"))
        figures |= score(memory, truth) | score_domains(memory, truth)
        figures |= score_questions(memory, given.questions) if given.questions else {}
    if given.peer:
        from tryton_peer import open_every_entry

        began = time.monotonic()
        entries, opened = open_every_entry(given.url, given.user, os.environ["SLOWWAVE_APP_PASSWORD"])
        peer = time.monotonic() - began
        figures |= {"peer": f"{opened} of {entries} opened in {peer:.0f} s", "ratio": round(seconds / peer, 2)}
    print(json.dumps(figures, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
