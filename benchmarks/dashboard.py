"""How long each page of the dashboard takes on large spaces, against a small one in the same run.

    python benchmarks/scale.py --sizes 10000 1000000 --keep DATA/homes
    python benchmarks/dashboard.py DATA/homes/home-10000 DATA/homes/home-1000000

The first home is the peer. Requests go through the real server and take turns between the homes. The figure is the
median CPU time of the process, which holds the server and its client, after one request that warms it.
"""

import argparse
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import httpx

from slowwave import Memory
from slowwave.cli.command import session_of
from slowwave.dashboard.pages import SECTIONS
from slowwave.dashboard.server import Dashboard


def addresses(memory: Memory) -> dict[str, str]:
    """Every section, a search, an item, and the hardest timeline: that of the subject with the most claims."""
    [busiest] = memory.sql("SELECT mode(key) AS subject, max(id) AS id FROM items WHERE kind = 'claim'").rows
    return {name: f"/{name}" for name in SECTIONS} | {
        "search": "/search?q=why+did+the+deploy+fail",
        "item": f"/item?{urlencode({'id': busiest['id']})}",
        "busiest subject": f"/beliefs?{urlencode({'subject': busiest['subject']})}",
    }


def milliseconds(client: httpx.Client, url: str) -> float:
    began = time.process_time()
    client.get(url).raise_for_status()
    return (time.process_time() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path, nargs="+", help="homes that have slept, the smallest first")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    memories = [Memory(home) for home in options.homes]
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(trust_env=False, timeout=600))
        urls = []
        for memory in memories:
            server = stack.enter_context(Dashboard(session_of(memory), 0))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            urls.append({name: server.url.rstrip("/") + path for name, path in addresses(memory).items()})
        print(f"{'CPU ms at':16}", *(f"{memory.status().evidence:>10,}" for memory in memories), "last / first")
        for name in urls[0]:
            turns = [[milliseconds(client, own[name]) for own in urls] for _ in range(options.repeats + 1)]
            medians = [statistics.median(times) for times in zip(*turns[1:], strict=True)]
            print(f"{name:16}", *(f"{each:10.0f}" for each in medians), f"{medians[-1] / medians[0]:12.1f}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for home, memory in zip(options.homes, memories, strict=True):
            began = time.process_time()
            size = memory.report(Path(folder, "report.html")).bytes
            print(f"Report on {home.name}: {time.process_time() - began:.1f} s of CPU, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
