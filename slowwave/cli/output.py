"""Prints reports and progress. Stored text stays text: it is never read as markup or as escape codes."""

import json
import sys
import time

from slowwave.model.report import Report, printable


def print_report(report: Report, as_json: bool) -> None:
    print(json.dumps(json.loads(report.model_dump_json())) if as_json else printable(str(report)))


def print_error(message: str, as_json: bool) -> None:
    print(printable(message), file=sys.stderr)
    if as_json:
        print(json.dumps({"status": "failed", "error": message}))


class ProgressLine:
    """One line on stderr: rewritten in place on a terminal, and printed now and then elsewhere."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._last = time.monotonic()

    def __call__(self, message: str) -> None:
        if self._live:
            print(f"\r\x1b[K{printable(message)[:78]} …", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._last > 5:
            print(f"Still working ({printable(message)})", file=sys.stderr, flush=True)
            self._last = time.monotonic()

    def clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
