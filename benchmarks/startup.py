"""Times whole commands against another checkout, in one run: `python benchmarks/startup.py OTHER [--sessions ZIP]`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

HERE = Path(__file__).parents[1]
LISTING = "".join(f"{number:6}\tdef step_{number}(order):\n" for number in range(400))


def seconds(checkout, home, *arguments):
    command = [sys.executable, "-P", "-m", "slowwave", *map(str, arguments), "--home", str(home)]
    began = time.perf_counter()
    subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(checkout)}, cwd=home.parent, check=True, capture_output=True
    )
    return time.perf_counter() - began


def padded(archive, folder):
    """Puts back what the shared sessions had cut out: file listings, and the host's progress rows."""
    folder.mkdir()
    with zipfile.ZipFile(archive) as files:
        for number, name in enumerate(files.namelist()):
            rows, reads = [], set()
            for row in map(json.loads, files.read(name).splitlines()):
                content = (row.get("message") or {}).get("content")
                for block in content if isinstance(content, list) else ():
                    if block["type"] == "tool_use" and block["name"] == "Read":
                        reads.add(block["id"])
                    elif block.get("tool_use_id") in reads:
                        block["content"] = LISTING
                        rows += [{"type": "progress", "sessionId": row["sessionId"], "data": {"output": LISTING}}] * 2
                rows.append(row)
            (folder / f"{number}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return folder


def compare(title, scratch, other, home, *arguments):
    theirs, ours = (seconds(each, scratch / f"{home}-{side}", *arguments) for side, each in enumerate((other, HERE)))
    print(f"{title}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} of its time")


def main(other, sessions, scratch):
    for checkout in (other, HERE):  # so that neither pays for compiling
        subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "slowwave"], check=True)
    compare("The first sleep on the sample", scratch, other, "sample", "sleep", HERE / "examples" / "memory")
    compare("A later sleep", scratch, other, "sample", "sleep")
    home = scratch / "sample-1"
    idle, status = seconds(HERE, home, "sleep", "--all", "--if-needed"), seconds(HERE, home, "status")
    print(f"sleep --all --if-needed with nothing to do: {idle / status:.2f} times status")
    if sessions:
        folder = padded(sessions, scratch / "padded")
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        compare(
            f"Reading and sleeping on {size:.0f} MB of sessions", scratch, other, "real", "sleep", folder, "--direct"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout of the commit to compare with")
    parser.add_argument("--sessions", type=Path, help="a zip of Claude Code transcripts")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.other, given.sessions, Path(folder))
