"""Ingest, cycles and backfill at scale, beside mem0's `add` in the same run.

    python benchmarks/scale.py --sizes 10000 100000 1000000 --mem0 /path/to/venv/bin/python

Each measurement is a whole `slowwave` process with --direct, so it includes start-up.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from corpus import START, messages

YEAR_END = START + timedelta(days=365)


def write_events(path: Path, events: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
    return path


def slowwave(home: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    command = [sys.executable, "-m", "slowwave", *map(str, arguments), "--home", str(home)]
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(folder: Path, size: int, backfill: bool) -> dict[str, float]:
    home = folder / f"home-{size}"
    ingest, ingest_mb = slowwave(home, "ingest", write_events(folder / "events.jsonl", messages(size)))
    if backfill:
        shutil.copytree(home, folder / "backfill")
    cycle, cycle_mb = slowwave(home, "sleep", "--direct", "--at", YEAR_END.isoformat())
    found = {
        "ingest_s": ingest,
        "first_cycle_s": cycle,
        "per_second": size / (ingest + cycle),
        "peak_mb": max(ingest_mb, cycle_mb),
    }
    later = []
    for day in range(3):
        start = YEAR_END + timedelta(days=day)
        slowwave(home, "ingest", write_events(folder / "new.jsonl", messages(1000, day + 1, start, days=0.9)))
        later.append(slowwave(home, "sleep", "--direct", "--at", (start + timedelta(days=1)).isoformat())[0])
    found["cycle_of_1000_s"] = statistics.median(later)
    print(size, {name: round(value, 1) for name, value in found.items()}, flush=True)
    if backfill:
        span = ("--from", (START + timedelta(days=1)).isoformat(), "--to", YEAR_END.isoformat(), "--every", "1d")
        found["backfill_s"] = slowwave(folder / "backfill", "backfill", *span, "--direct")[0]
        print(
            f"Backfill of 365 cycles at {size:,}: {found['backfill_s']:.0f} s, {found['backfill_s'] / cycle:.1f} times one cycle"
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--mem0", help="a Python that has mem0ai and fastembed")
    parser.add_argument("--backfill", action="store_true", help="also 365 daily cycles at the largest size")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the homes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        sizes = sorted(options.sizes)
        peer = mem0_adds_a_second(options.mem0, folder) if options.mem0 else None
        found = {size: measure(folder, size, options.backfill and size == sizes[-1]) for size in sizes}
    for size in sizes if peer else ():
        print(f"At {size:,}: {found[size]['per_second'] / peer:.0f} times mem0's add ({peer:.1f} a second)")
    if len(sizes) > 1:
        least, before, most = found[sizes[0]], found[sizes[-2]], found[sizes[-1]]
        print(f"Time a message, {sizes[-1]:,} against {sizes[-2]:,}: {before['per_second'] / most['per_second']:.2f}")
        print(
            f"1,000 new events, {sizes[-1]:,} against {sizes[0]:,}: {most['cycle_of_1000_s'] / least['cycle_of_1000_s']:.2f}"
        )


if __name__ == "__main__":
    main()
