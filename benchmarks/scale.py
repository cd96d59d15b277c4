"""Ingest, cycles and backfill at scale, beside mem0's `add` in the same run.

    python benchmarks/scale.py --sizes 10000 100000 1000000 --mem0 /path/to/venv/bin/python
    python benchmarks/scale.py --sizes 100000 --beside CHECKOUT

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
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import psutil
from corpus import START, messages
from recall_mem0 import ask_mem0

from slowwave import Memory

HERE = Path(__file__).parents[1]
YEAR_END = START + timedelta(days=365)
DAYS = 7  # a week, so that one of the cycles writes a digest
MEM0_MESSAGES = 600


def write_events(path: Path, events: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
    return path


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def resident(pid: int) -> int:
    """Bytes, over the process and those that it started."""
    try:
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def slowwave(home: Path, *arguments: object, checkout: Path = HERE) -> Run:
    command = [sys.executable, "-P", "-m", "slowwave", *map(str, arguments), "--home", str(home)]
    began = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        peak = max(peak, resident(child.pid))
        time.sleep(0.1)
    _, status, usage = ended
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    megabytes = max(peak / 2**20, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def sleep(home: Path, clock: datetime) -> Run:
    """One cycle, which must leave nothing pending."""
    run = slowwave(home, "sleep", "--direct", "--at", clock.isoformat())
    if last_cycle(home)["unfinished"]:
        raise SystemExit(f"The cycle in {home} did not finish its work.")
    return run


def last_cycle(home: Path) -> dict:
    return Memory(home).sql("SELECT seconds, unfinished FROM cycles ORDER BY number DESC LIMIT 1").rows[0]


def first_cycle(folder: Path, size: int, keep_unslept: bool) -> tuple[Run, Run]:
    home = folder / f"home-{size}"
    ingest = slowwave(home, "ingest", write_events(folder / "events.jsonl", messages(size)))
    if keep_unslept:
        shutil.copytree(home, folder / "backfill")
    cycle = sleep(home, YEAR_END)
    print(
        f"{size:,}: ingest {ingest.seconds:.1f} s ({ingest.cpu:.1f} of CPU), "
        f"first cycle {cycle.seconds:.1f} s ({cycle.cpu:.1f}), "
        f"{size / (ingest.seconds + cycle.seconds):,.0f} a second, "
        f"peak {max(ingest.megabytes, cycle.megabytes):,.0f} MB"
    )
    return ingest, cycle


def later_cycles(folder: Path, sizes: list[int]) -> dict[int, tuple[float, float]]:
    """Median seconds of a day's cycle over 1,000 new events: the whole process, and the cycle within it."""
    whole, within = defaultdict(list), defaultdict(list)
    for day in range(DAYS):
        start = YEAR_END + timedelta(days=day)
        new = write_events(folder / "new.jsonl", messages(1000, day + 1, start, days=0.9))
        for size in sizes:
            slowwave(home := folder / f"home-{size}", "ingest", new)
            whole[size].append(sleep(home, start + timedelta(days=1)).seconds)
            within[size].append(last_cycle(home)["seconds"])
    medians = {size: (statistics.median(whole[size]), statistics.median(within[size])) for size in sizes}
    for size, (process, cycle) in medians.items():
        print(f"{size:,}: 1,000 new events {process:.1f} s, of which the cycle {cycle:.2f} s")
    return medians


def measure(folder: Path, sizes: list[int], mem0: str | None, backfill: bool) -> None:
    if mem0:
        texts = [message["text"] for message in messages(MEM0_MESSAGES)]
        peer = len(texts) / ask_mem0(mem0, texts, [])["add_seconds"]
    runs = {size: first_cycle(folder, size, backfill and size == sizes[-1]) for size in sizes}
    rate = {size: size / (ingest.seconds + cycle.seconds) for size, (ingest, cycle) in runs.items()}
    for size in sizes if mem0 else ():
        print(f"{size:,}: {rate[size] / peer:.0f} times mem0's add ({peer:.1f} a second)")
    later = later_cycles(folder, sizes)
    if len(sizes) > 1:
        least, before, most = sizes[0], sizes[-2], sizes[-1]
        each = {size: (ingest.cpu + cycle.cpu) / size for size, (ingest, cycle) in runs.items()}
        print(f"CPU time a message, {most:,} against {before:,}: {each[most] / each[before]:.2f}")
        process, cycle = (large / small for large, small in zip(later[most], later[least], strict=True))
        print(f"1,000 new events, {most:,} against {least:,}: {process:.2f}; the cycle alone {cycle:.2f}")
    if backfill:
        span = ("--from", (START + timedelta(days=1)).isoformat(), "--to", YEAR_END.isoformat(), "--every", "1d")
        cpu = slowwave(folder / "backfill", "backfill", *span, "--direct").cpu
        print(f"365 daily cycles: {cpu:,.0f} s of CPU, {cpu / runs[sizes[-1]][1].cpu:.1f} times one cycle")


def beside(folder: Path, size: int, other: Path) -> None:
    """A first cycle, then a week of daily ones, by another checkout and this one in turn."""
    seconds: dict[Path, list[float]] = {other: [], HERE: []}
    for day in range(DAYS + 1):
        clock = YEAR_END + timedelta(days=day)
        new = messages(1000, day, clock - timedelta(days=1), days=0.9) if day else messages(size)
        events = write_events(folder / "events.jsonl", new)
        for side, (checkout, taken) in enumerate(seconds.items()):
            slowwave(home := folder / f"beside-{size}-{side}", "ingest", events, checkout=checkout)
            taken.append(slowwave(home, "sleep", "--direct", "--at", clock.isoformat(), checkout=checkout).seconds)
    first, daily = (
        [taken[0] for taken in seconds.values()],
        [statistics.median(taken[1:]) for taken in seconds.values()],
    )
    for title, (theirs, ours) in (("the first cycle", first), ("1,000 new events", daily)):
        print(f"{size:,}: {title} {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} of its time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--mem0", help="a Python that has mem0ai and fastembed")
    parser.add_argument("--backfill", action="store_true", help="also 365 daily cycles at the largest size")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="only compare cycles with that checkout's")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the homes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if options.beside:
            beside(folder, max(options.sizes), options.beside.resolve())
        else:
            measure(folder, sorted(options.sizes), options.mem0, options.backfill)


if __name__ == "__main__":
    main()
