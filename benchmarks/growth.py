"""Whether a later cycle costs more as coding history grows: `python benchmarks/growth.py SESSIONS.zip`.

It gives the CPU time of taking in one more session and sleeping, in a process that has already loaded its libraries.
"""

import argparse
import json
import statistics
import tempfile
import time
import zipfile
from datetime import timedelta
from pathlib import Path

from slowwave import Memory
from slowwave.model.times import parse_time

PROBES = 7


def sessions_in(archive):
    with zipfile.ZipFile(archive) as files:
        sessions = [list(map(json.loads, files.read(name).splitlines())) for name in files.namelist()]
    return [[row for row in rows if "timestamp" in row and "uuid" in row] for rows in sessions]


def retold(rows, number, start, folder):
    """The session again, under new ids and beginning at another time."""
    shift, path = start - parse_time(rows[0]["timestamp"]), folder / f"{number}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            ids = {name: f"{row[name]}-{number}" for name in ("uuid", "parentUuid", "sessionId") if row.get(name)}
            moved = row | ids | {"timestamp": (parse_time(row["timestamp"]) + shift).isoformat()}
            file.write(json.dumps(moved).replace('"toolu_', f'"toolu_{number}_') + "\n")
    return path


class History:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.memory = folder, Memory(folder / "home")
        self.clock, self.sessions = parse_time("2020-01-01T00:00:00Z"), 0

    def add(self, rows):
        self.memory.ingest(retold(rows, self.sessions, self.clock, self.folder))
        self.sessions += 1
        self.clock += timedelta(hours=12)

    def cycle(self, rows):
        began = time.process_time()
        self.add(rows)
        self.memory.sleep(direct=True, at=self.clock)
        return time.process_time() - began

    def megabytes(self):
        return sum(path.stat().st_size for path in (self.folder / "home").rglob("*") if path.is_file()) / 1e6


def main(archive, cycles, scratch):
    sessions = sessions_in(archive)
    small = sorted(sessions, key=len)[len(sessions) // 4]
    costs = []
    for times in (1, 10):
        history = History(scratch / f"times-{times}")
        for rows in sessions * times:
            history.add(rows)
        history.memory.sleep(direct=True, at=history.clock)
        costs.append(statistics.median(history.cycle(small) for _ in range(PROBES)))
        print(
            f"After {history.sessions - PROBES} sessions: {costs[-1]:.2f} s, {history.megabytes():.0f} MB", flush=True
        )
    print(f"Ten times the sessions: {costs[1] / costs[0]:.2f} times the cost", flush=True)

    history, costs, tenth = History(scratch / "cycles"), [], cycles // 10
    for number in range(1, cycles + 1):
        costs.append(history.cycle(small))
        if number % tenth == 0:
            print(
                f"Cycle {number}: {statistics.median(costs[-tenth:]):.2f} s, {history.megabytes():.1f} MB", flush=True
            )
    ratio = statistics.median(costs[-tenth:]) / statistics.median(costs[:tenth])
    print(f"The last tenth of {cycles} cycles: {ratio:.2f} times the cost of the first tenth")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path, help="a zip of Claude Code transcripts")
    parser.add_argument("--cycles", type=int, default=500)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.sessions, given.cycles, Path(folder))
