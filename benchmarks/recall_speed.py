"""Warm recall in a large space, beside mem0 in a small one; and whole processes, beside importing DuckDB.

    python benchmarks/recall_speed.py HOME [--mem0 PYTHON]

HOME is one that `benchmarks/scale.py --keep DIR` left, such as DIR/home-100000. The hook adds a few messages to it.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles

from corpus import messages
from recall_mem0 import ask_mem0

from slowwave import Memory
from slowwave.model.report import table

MEM0_MEMORIES = 600
FORMS = ("What did we say about {}?", "When did {actor} mention {}?", "{}", "What happened to {} in March 2025?")


def queries(count: int) -> list[str]:
    """Questions around a few words of a message: some rare, some among the commonest. Each is asked once."""
    chance, made = random.Random(1), []
    for event in chance.sample(list(messages(20 * count)), count):
        words = event["text"].split()
        start = chance.randrange(max(1, len(words) - 5))
        made.append(chance.choice(FORMS).format(" ".join(words[start : start + 6]), actor=event["actor"]))
    return made


def seconds_of(work: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of CPU in this process and its children."""

    def cpu() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - began, cpu() - used


def stop_hook(transcript: Path, turn: int) -> str:
    """Adds an exchange to a Claude Code transcript, and returns what its Stop hook is given."""
    shared = {"sessionId": transcript.stem, "cwd": str(transcript.parent), "timestamp": "2026-01-05T12:00:00Z"}
    with transcript.open("a", encoding="utf-8") as file:
        for role, event in zip(("user", "assistant"), messages(2, seed=turn + 1), strict=True):
            content = event["text"] if role == "user" else [{"type": "text", "text": event["text"]}]
            line = {
                "type": role,
                "uuid": f"{transcript.stem}-{turn}-{role}",
                "message": {"role": role, "content": content},
            }
            file.write(json.dumps(line | shared) + "\n")
    given = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(transcript.parent)}
    return json.dumps(given | {"hook_event_name": "Stop", "stop_hook_active": False})


def whole_processes(
    memory: Memory, home: Path, scratch: Path, asked: list[str]
) -> dict[str, list[tuple[float, float]]]:
    """The three take turns, so that a busy machine slows them alike."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"SLOWWAVE_HOME": str(home), "SLOWWAVE_SPACE": "default"}
    transcript, before = scratch / f"run-{time.time_ns()}.jsonl", memory.recall("warm").basis.last_event

    def run(*arguments: str, given: str = "") -> tuple[float, float]:
        options = {"input": given, "text": True, "env": environment, "cwd": scratch, "stdout": subprocess.DEVNULL}
        return seconds_of(lambda: subprocess.run([sys.executable, *arguments], check=True, **options))

    times: dict[str, list[tuple[float, float]]] = {"import duckdb": [], "slowwave recall": [], "slowwave hook": []}
    for turn, query in enumerate(asked):
        times["import duckdb"].append(run("-c", "import duckdb"))
        times["slowwave recall"].append(run("-m", "slowwave", "recall", query))
        times["slowwave hook"].append(run("-m", "slowwave", "hook", given=stop_hook(transcript, turn)))
    if memory.recall("warm").basis.last_event < before + 2 * len(asked):
        raise SystemExit("The hook did not capture every turn, so its time would mean nothing.")
    return times


def beside_duckdb(times: dict[str, list[tuple[float, float]]]) -> Iterator[list[str]]:
    medians = {name: [median(column) for column in zip(*runs, strict=True)] for name, runs in times.items()}
    base_clock, base_cpu = medians["import duckdb"]
    for name, (clock, cpu) in medians.items():
        yield [name, f"{clock * 1000:.0f}", f"{clock / base_clock:.2f}", f"{cpu * 1000:.0f}", f"{cpu / base_cpu:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--processes", type=int, default=11, help="how many times each command is run")
    parser.add_argument("--mem0", metavar="PYTHON", help="a Python that has mem0ai and fastembed")
    options = parser.parse_args()
    memory, asked = Memory(options.home, "default"), queries(200)
    if not (size := memory.recall("warm", all_contexts=True).basis.last_event):
        raise SystemExit(f"{options.home} holds no memory.")
    clock, cpu = zip(*(seconds_of(lambda q=q: memory.recall(q, all_contexts=True)) for q in asked), strict=True)
    print(
        f"Warm recall over {size:,} events: median {median(clock) * 1000:.1f} ms "
        f"({median(cpu) * 1000:.1f} of CPU), 95th percentile {quantiles(clock, n=20)[-1] * 1000:.1f} ms"
    )
    if options.mem0:
        theirs = median(ask_mem0(options.mem0, [e["text"] for e in messages(MEM0_MEMORIES)], asked)["seconds"])
        print(f"mem0 over {MEM0_MEMORIES}: median {theirs * 1000:.1f} ms, {theirs / median(clock):.1f} times as long")
    if options.processes:
        with tempfile.TemporaryDirectory() as scratch:
            times = whole_processes(memory, options.home.absolute(), Path(scratch), asked[: options.processes])
        print(table(["whole process", "median ms", "ratio", "CPU ms", "ratio"], beside_duckdb(times)))


if __name__ == "__main__":
    main()
