"""Writes coding sessions as Claude Code keeps them."""

from datetime import datetime, timedelta

from support import noon


def sh(command, output="ok", failed=False):
    return ("Bash", {"command": command}, output, failed)


def fails(command, output):
    return sh(command, f"Exit code 1\n{output}", True)


def edit(path):
    return ("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "Updated.", False)


def commit(subject, body="", branch="main", hash="1a2b3c4"):
    message = f"{subject}\n\n{body}".strip()
    return sh(f"git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"", f"[{branch} {hash}] {subject}\n 1 file changed")


def asks(text):
    return {"prompt": text}


def session(name, date, *steps, folder="/srv/shop", branch="main"):
    """A step is `asks(text)`, what the agent says, or a call: its tool, arguments, result and failure."""
    rows = []

    def add(role, content):
        at = datetime.fromisoformat(noon(date)) + timedelta(seconds=len(rows))
        where = {"sessionId": name, "uuid": f"{name}-{len(rows)}", "cwd": str(folder), "gitBranch": branch}
        rows.append({"type": role, **where, "timestamp": at.isoformat(), "message": {"role": role, "content": content}})

    for step in steps:
        if isinstance(step, dict):
            add("user", step["prompt"])
        elif isinstance(step, str):
            add("assistant", [{"type": "text", "text": step}])
        else:
            (tool, arguments, result, failed), id = step, f"{name}-call-{len(rows)}"
            add("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}])
            add("user", [{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}])
    return rows
