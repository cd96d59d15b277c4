"""CPU time of the upkeep and skill stages, of their reads and of `forget`, beside ingestion in the same run.

python benchmarks/upkeep.py --messages 100000
"""

import argparse
import tempfile
import time
from collections import Counter
from datetime import timedelta
from functools import wraps

from corpus import START, messages

from slowwave import Memory
from slowwave.promises.commitments import open_commitments
from slowwave.promises.watches import watches_due
from slowwave.review.health import health
from slowwave.tasks import runner
from slowwave.upkeep.strength import strengths
from slowwave.warehouse.snapshot import Snapshot

YEAR = START + timedelta(days=365)
MODULES = ("assess", "claim", "forgetting", "compile", "metabolize", "forecast", "retain")


def cpu(work) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def time_upkeep_steps(spent: Counter) -> None:
    """Counts each step with its gate and its commit."""
    repeat = runner.Runner._repeat

    @wraps(repeat)
    def timed(self, step, *rest):
        seconds = cpu(lambda: repeat(self, step, *rest))
        if step.__module__.rpartition(".")[2] in MODULES:
            spent[step.__name__] += seconds

    runner.Runner._repeat = timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--watches", type=int, default=10)
    options, spent = parser.parse_args(), Counter()
    time_upkeep_steps(spent)
    with tempfile.TemporaryDirectory() as home:
        warm = Memory(home, "warm")  # imports are paid for here
        warm.sleep(*messages(500), direct=True, at=YEAR)
        memory = Memory(home, "measured")
        watch = {"type": "watch", "kind": "delta", "at": START}
        memory.ingest({**watch, "match": {"contains": f"never said {n}"}} for n in range(options.watches))
        ingest = cpu(lambda: memory.ingest(messages(options.messages)))
        print(f"{options.messages:,} messages, {options.watches} armed watches; ingest took {ingest:.2f} s")
        for label, count, days in (("first cycle", options.messages, 0), ("1,000 more", 1000, 1), ("idle", 0, 2)):
            if days and count:
                memory.ingest(messages(count, seed=1, start=YEAR, days=days))
            spent.clear()
            whole = cpu(lambda days=days: memory.sleep(direct=True, at=YEAR + timedelta(days=days)))
            total = sum(spent.values())
            each = f", {1e6 * total / count:.0f} µs a message" if count else ""
            print(f"{label}: upkeep {total:.2f} s of {whole:.2f} s ({total / whole:.0%}){each}")
            print("  " + ", ".join(f"{name} {seconds:.3f}" for name, seconds in spent.most_common(5)))
        space = memory._session.space
        items = Snapshot(space).find(kind="message", limit=100)
        for label, read in (
            ("health", health),
            ("open_commitments", open_commitments),
            ("watches_due", watches_due),
            ("strengths of 100", lambda snapshot: strengths(snapshot, items)),
        ):
            print(f"{label}: {1e3 * min(cpu(lambda read=read: read(Snapshot(space))) for _ in range(3)):.1f} ms")
        seconds = cpu(lambda: print("forget:", memory.forget(conversation="g0-chat-7", yes=True).status, end=" "))
        print(f"in {seconds:.1f} s, {seconds / ingest:.1f} times the ingest")


if __name__ == "__main__":
    main()
