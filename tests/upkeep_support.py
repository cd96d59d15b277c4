"""Shorthands for the tests of tasks, promises, watches, retention and forgetting."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow.parquet as pq
from support import event, noon, run_steps

from slowwave.promises.steps import find_promises
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes


class CrashError(BaseException):
    """Like the end of the process, nothing catches it."""


def watch(id, kind, due=None, on="01-05", **match):
    return event("watch", id, on, kind=kind, match=match, **({"due_at": noon(due)} if due else {}))


def mark_consolidated(snapshot, cycle):
    return Changes().processed(snapshot.pending(CONSOLIDATED))


def read_through(memory, date):
    """Moves the cursors that retention waits for."""
    run_steps(memory, date, mark_consolidated, find_promises)


def files_holding(folder, text):
    def holds(path):
        rows = str(pq.read_table(path).to_pylist()) if ".parquet" in path.suffixes and path.name[0] != "." else ""
        return text.lower().encode() in path.read_bytes().lower() or text.lower() in rows.lower()

    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file() and holds(path)]


@contextmanager
def receiver(home, statuses=(), settings=""):
    """A webhook receiver on loopback. It answers with the statuses in turn, then with 204."""
    statuses, received = list(statuses), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append({"headers": self.headers, "body": body, "json": json.loads(body)})
            self.send_response(statuses.pop(0) if statuses else 204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        home.mkdir(exist_ok=True)
        (home / "slowwave.toml").write_text(f'[webhook]\nurl = "http://127.0.0.1:{server.server_port}/"\n{settings}')
        try:
            yield received
        finally:
            server.shutdown()
