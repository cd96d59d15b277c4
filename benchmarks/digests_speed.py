"""The CPU time of each step of distillation, beside that of only reading the messages and listing their terms.

    python benchmarks/digests_speed.py 100000 --days 35

It times a first cycle over all the messages, then one over 1,000 more. The gate and the commits are left out.
"""

import argparse
import tempfile
import time
from datetime import timedelta

from corpus import START, messages

from slowwave import Memory
from slowwave.cycle import Cycle
from slowwave.distill.signs import signs_of
from slowwave.distill.steps import digest_weeks, distil_months, nominate_lessons
from slowwave.export.steps import export_markdown
from slowwave.model.access import CYCLE
from slowwave.model.collector import collecting_rarely
from slowwave.model.settings import Settings
from slowwave.session import apply_step
from slowwave.text.terms import terms
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


def seconds_in(step, space: Space, cycle: Cycle) -> float:
    spent = 0.0

    def timed(snapshot):
        nonlocal spent
        began = time.process_time()
        changes = step(snapshot, cycle)
        spent += time.process_time() - began
        return changes

    while apply_step(space, cycle.start, timed, CYCLE, "benchmark", with_inbox=True)[0].more:
        pass
    return spent


def report(title: str, space: Space, cycle: Cycle, after: int) -> None:
    began = time.process_time()
    count = sum(bool(terms(item.text)) for item in Snapshot(space).find(seq=Range(after=after), derived=False))
    peer = time.process_time() - began
    print(title)
    for step in (nominate_lessons, digest_weeks, distil_months, export_markdown):
        spent = seconds_in(step, space, cycle)
        print(f"  {step.__name__:17} {spent:6.2f} s  {1e6 * spent / count:5.0f} µs a message  {spent / peer:5.1f}×")


@collecting_rarely()  # as a cycle does
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--days", type=float, default=364)
    options = parser.parse_args()
    end = START + timedelta(days=options.days)
    signs_of(["Compiled once in a process."])
    with tempfile.TemporaryDirectory() as home:
        memory, space = Memory(home), Space.at(home)
        memory.ingest(*messages(options.count, days=options.days))
        report(f"{options.count:,} messages", space, Cycle("first", 1, end + timedelta(days=7), Settings()), 0)
        memory.ingest(*messages(1000, seed=1, start=end + timedelta(days=7), days=1))
        report("1,000 more", space, Cycle("next", 2, end + timedelta(days=8), Settings()), options.count)


if __name__ == "__main__":
    main()
