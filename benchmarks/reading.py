"""The memory and CPU that `slowwave ingest` needs for one large file of each format.

    python benchmarks/reading.py --megabytes 1000 --formats claude-code chatgpt
    python benchmarks/reading.py --megabytes 30 --turns 1 --formats native

Each measurement is a whole process, start-up included. The peer, in the same run, is the least that any store must do:
parse each message and put it into an indexed SQLite table.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count, cycle, islice
from pathlib import Path

from corpus import messages

Talk = list[dict]  # one conversation, as native events


def talks(turns: int) -> Iterator[Talk]:
    """Without end. Each text joins `turns` generated messages, and starts with its number so that none repeats."""
    pool = list(messages(5000))
    texts = cycle(event["text"] for event in pool)
    for number in count():
        yield [
            {
                **pool[number % len(pool)],
                "id": f"m{number}-{place}",
                "conversation": f"c{number}",
                "role": "assistant" if place % 2 else "user",
                "text": f"{number}.{place} " + " ".join(islice(texts, turns)),
            }
            for place in range(10)
        ]


def lines(rows: Iterator[dict] | list[dict]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def said(talk: Talk) -> list[dict]:
    return [{"role": event["role"], "content": event["text"]} for event in talk]


def claude_code(talk: Talk) -> str:
    turns = said(talk)
    for place in (1, 3, 5):  # most of a coding session is tool traffic
        call = {"type": "tool_use", "id": f"t{place}", "name": "Bash", "input": {"command": "make"}}
        result = {"type": "tool_result", "tool_use_id": f"t{place}", "content": turns[place + 1]["content"]}
        turns[place]["content"], turns[place + 1]["content"] = [call], [result]
    return lines(
        {"type": turn["role"], "uuid": event["id"], "sessionId": "s", "timestamp": event["at"], "message": turn}
        for event, turn in zip(talk, turns, strict=True)
    )


def codex(talk: Talk) -> str:
    items = ({"type": "message", **turn} for turn in said(talk))
    return lines({"timestamp": talk[0]["at"], "type": "response_item", "payload": item} for item in items)


def openclaw(talk: Talk) -> str:
    pairs = zip(talk, said(talk), strict=True)
    return lines({"type": "message", "id": e["id"], "timestamp": e["at"], "message": turn} for e, turn in pairs)


def chatgpt(talk: Talk) -> str:
    mapping = {
        event["id"]: {
            "parent": talk[place - 1]["id"] if place else None,
            "message": {"author": {"role": event["role"]}, "content": {"parts": [event["text"]]}},
        }
        for place, event in enumerate(talk)
    }
    return json.dumps({"id": talk[0]["conversation"], "current_node": talk[-1]["id"], "mapping": mapping})


def mem0(talk: Talk) -> str:
    return ",".join(json.dumps({"id": e["id"], "memory": e["text"], "created_at": e["at"]}) for e in talk)


def otel(talk: Talk) -> str:
    turns = [{"role": event["role"], "parts": [{"type": "text", "content": event["text"]}]} for event in talk]
    sides = {"gen_ai.input.messages": turns[:-1], "gen_ai.output.messages": turns[-1:]}
    fields = [{"key": key, "value": {"stringValue": json.dumps(value)}} for key, value in sides.items()]
    return json.dumps({"traceId": talk[0]["conversation"], "startTimeUnixNano": str(17 * 10**17), "attributes": fields})


def table(talk: Talk) -> str:
    return "".join(f'{e["at"]},{e["actor"]},"{e["text"]}"\n' for e in talk)


def markdown(talk: Talk) -> str:
    return f"## {talk[0]['at'][:10]}\n\n" + "".join(event["text"] + "\n\n" for event in talk)


# Each format's suffix, its opening, what one conversation is in it, what stands between two, and its ending.
FORMATS = {
    "native": (".jsonl", "", lines, "", ""),
    "claude-code": (".jsonl", "", claude_code, "", ""),
    "codex": (".jsonl", "", codex, "", ""),
    "openclaw": (".jsonl", "", openclaw, "", ""),
    "messages": (".jsonl", "", lambda talk: lines([{"messages": said(talk)}]), "", ""),
    "chatgpt": (".json", "[", chatgpt, ",", "]"),
    "mem0": (".json", '{"results": [', mem0, ",", "]}"),
    "otel": (".json", '{"resourceSpans": [{"scopeSpans": [{"spans": [', otel, ",", "]}]}]}"),
    "csv": (".csv", "date,speaker,text\n", table, "", ""),
    "markdown": (".md", "", markdown, "", ""),
}


def write(folder: Path, format: str, megabytes: float, turns: int) -> tuple[Path, int]:
    """The file, and how many conversations it holds."""
    suffix, opening, render, between, ending = FORMATS[format]
    with (path := folder / f"input{suffix}").open("wb") as file:
        for number, talk in enumerate(talks(turns), 1):
            file.write(((between if number > 1 else opening) + render(talk)).encode())
            if file.tell() >= megabytes * 1e6:
                break
        file.write(ending.encode())
    return path, number


def ingest(home: Path, path: Path) -> tuple[int, float, float]:
    """Events added, seconds of CPU, and peak memory in MB."""
    command = [sys.executable, "-m", "slowwave", "ingest", str(path), "--home", str(home), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        report = json.load(child.stdout)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {report}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return report["added"], usage.ru_utime + usage.ru_stime, peak


def bare_insert(path: Path, conversations: int, turns: int) -> float:
    """Seconds of CPU, those that make the texts left out."""
    seconds, source = 0.0, islice(talks(turns), conversations)
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE texts (id TEXT PRIMARY KEY, event TEXT)")
        while batch := [json.dumps(event) for talk in islice(source, 200) for event in talk]:
            began = time.process_time()
            with db:
                db.executemany("INSERT INTO texts VALUES (?, ?)", ((json.loads(row)["id"], row) for row in batch))
            seconds += time.process_time() - began
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--turns", type=int, default=16, help="generated messages joined into each text")
    options = parser.parse_args()
    print("format        events  peak MB  CPU s  µs an event  times a bare insert")
    for format in options.formats:
        with tempfile.TemporaryDirectory() as scratch:
            path, conversations = write(Path(scratch), format, options.megabytes, options.turns)
            added, seconds, peak = ingest(Path(scratch, "home"), path)
            path.unlink()
            ratio = seconds / bare_insert(Path(scratch, "peer.sqlite"), conversations, options.turns)
        each = seconds / added * 1e6
        print(f"{format:<11}{added:>9,}{peak:>9.0f}{seconds:>7.1f}{each:>13.0f}{ratio:>21.1f}", flush=True)


if __name__ == "__main__":
    main()
