"""Times the hooks around tool calls against `python -c "import duckdb"`, in turns.

python benchmarks/hooks.py HOME REPOSITORY    # a home that has slept on that repository's sessions
"""

import json
import statistics
import subprocess
import sys
import time
import uuid

ROUNDS = 15
CALLS = {
    "before a command": {"hook_event_name": "PreToolUse"},
    "after a success": {"hook_event_name": "PostToolUse", "tool_response": "On branch main"},
    "after an error": {"hook_event_name": "PostToolUseFailure", "error": "sh: 1: tsc: command not found"},
}


def seconds(arguments: list[str], given: str = "") -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-P", *arguments], input=given, capture_output=True, text=True, check=True)
    if done.stderr:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def main(home: str, repository: str) -> None:
    common = {"cwd": repository, "tool_name": "Bash", "tool_input": {"command": "git status && npm run build"}}
    ratios: dict[str, list[float]] = {name: [] for name in CALLS}
    for _ in range(ROUNDS):
        for name, call in CALLS.items():
            given = json.dumps({**common, **call, "session_id": uuid.uuid4().hex})
            hook = seconds(["-m", "slowwave", "hook", "--home", home], given)
            ratios[name].append(hook / seconds(["-c", "import duckdb"]))
    for name, found in ratios.items():
        print(f"{name}: {statistics.median(found):.2f} of the time to import duckdb")


if __name__ == "__main__":
    main(*sys.argv[1:])
