"""A round over many spaces of which few are active, against those few alone, and two workers against one.

    python benchmarks/fleet.py --spaces 1000 --active 50

Each measurement is a whole `slowwave` process with --direct. Every space is a copy of one that slept on 100 messages,
and an active one has 20 new messages.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from corpus import START, messages

from slowwave import Memory

ROUND = ("sleep", "--all", "--if-needed", "--direct")


class Run(NamedTuple):
    seconds: float
    cpu: float


def slowwave(home: Path, *arguments: str) -> Run:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.perf_counter(), cpu()
    subprocess.run([sys.executable, "-m", "slowwave", *arguments, "--home", home], check=True, capture_output=True)
    return Run(time.perf_counter() - began, cpu() - used)


def fleet(seed: Path, home: Path, spaces: int, active: int) -> Path:
    for number in range(spaces):
        shutil.copytree(seed / "spaces" / "default", home / "spaces" / f"customer-{number}")
    new = [each | {"id": f"new-{n}"} for n, each in enumerate(messages(20, 1, START + timedelta(days=14), days=1))]
    for number in range(active):
        Memory(home, f"customer-{number}").ingest(new)
    return home


def compare(label: str, run: Run, base: Run) -> None:
    wall, cpu = (f"{a:.2f} s / {b:.2f} s = {a / b:.2f}" for a, b in zip(run, base, strict=True))
    print(f"{label}: {wall} (CPU {cpu})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spaces", type=int, default=1000)
    parser.add_argument("--active", type=int, default=50)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, seed = Path(name), Path(name, "seed")
        Memory(seed).sleep(list(messages(100, days=14)), direct=True)
        assert Memory(seed).sleep_all(if_needed=True, direct=True).idle
        idle, status = (min(slowwave(seed, *command) for _ in range(3)) for command in (ROUND[:3], ["status"]))
        compare("One idle space, against status", idle, status)
        alone = slowwave(fleet(seed, folder / "alone", given.active, given.active), *ROUND)
        among = slowwave(fleet(seed, folder / "among", given.spaces, given.active), *ROUND)
        compare(f"{given.active} active among {given.spaces}, against alone", among, alone)
        two = slowwave(fleet(seed, folder / "two", given.active, given.active), *ROUND, "--workers", "2")
        compare("One worker, against two", alone, two)


if __name__ == "__main__":
    main()
