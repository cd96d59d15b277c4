"""Scores the playbook on labelled coding sessions: `python benchmarks/playbook.py DATA/sessions`.

It sleeps on the first half of each repository's sessions, and replays the second half's calls against `advise`.
"""

import argparse
import json
import re
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from slowwave import Memory
from slowwave.model.times import parse_time


def calls_in(archive):
    """Each answered call by its id, and the time at which each session began."""
    calls, starts = {}, []
    with zipfile.ZipFile(archive) as files:
        for name in files.namelist():
            rows = [row for row in map(json.loads, files.read(name).splitlines()) if "timestamp" in row]
            starts.append(min(parse_time(row["timestamp"]) for row in rows))
            for row in rows:
                content = (row.get("message") or {}).get("content")
                for block in content if isinstance(content, list) else ():
                    note(calls, block, parse_time(row["timestamp"]))
    return {id: call for id, call in calls.items() if "output" in call}, starts


def note(calls, block, at):
    if block["type"] == "tool_use":
        calls[block["id"]] = {"at": at, "command": block["input"].get("command") if block["name"] == "Bash" else None}
    elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
        result = block.get("content") or ""
        text = result if isinstance(result, str) else "\n".join(part.get("text", "") for part in result)
        calls[block["tool_use_id"]] |= {"output": text, "failed": bool(block.get("is_error"))}


def score(archive, home):
    labels, (calls, starts) = json.loads(archive.with_suffix(".json").read_bytes()), calls_in(archive)
    middle, memory, hits, asked = starts[len(starts) // 2], Memory(home, archive.stem), Counter(), Counter()

    def count(figure, hit):
        hits[figure] += bool(hit)
        asked[figure] += 1

    memory.ingest(archive)
    memory.sleep(direct=True, at=middle)
    for fix in labels["fixes"]:
        failures = [calls[id] for id in fix["failed"] if id in calls]
        later = [call for call in failures if call["at"] >= middle]
        if 0 < len(later) < len(failures):
            advice = memory.advise(command=later[0]["command"], error=later[0]["output"], all_contexts=True)
            count("recurring failures given their fix", re.search(fix["match"], str(advice)))
    labelled = {id for fix in labels["fixes"] for id in fix["failed"]}
    for id, call in calls.items():
        if call["at"] >= middle and call["command"] and not call["failed"] and id not in labelled:
            count("working commands warned about", memory.advise(command=call["command"], all_contexts=True).advice)
    memory.sleep(direct=True)
    project = memory.sql("select mode(project) as name from playbook").rows[0]["name"]
    briefing = memory.wake(context=[project]).text
    for command in labels["commands"]:
        count("main commands in the briefing", re.search(command["match"], briefing))
    for figure in asked:
        print(f"{archive.stem}: {figure}: {hits[figure]} of {asked[figure]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path, help="a folder with NAME.zip and NAME.json for each repository")
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(parser.parse_args().sessions.glob("*.zip")):
            score(path, scratch)
