"""A command-line teacher that passes prompts and replies as files: `python file_teacher.py FOLDER < PROMPT`.

It prints FOLDER/NAME.reply. If there is none yet, it writes FOLDER/NAME.prompt and fails.
"""

import hashlib
import re
import sys
from pathlib import Path

# What is known grows with every reply. It is left out of the name, so that all conversations can be answered at once.
KNOWN = re.compile(r"(?ms)^# Known$.*?(?=^# Conversation$)")


def name_of(prompt: str) -> str:
    work = "read" if KNOWN.search(prompt) else "check"
    return f"{work}-{hashlib.sha256(KNOWN.sub('', prompt).encode()).hexdigest()[:12]}"


def main(folder: Path) -> None:
    prompt = sys.stdin.buffer.read()
    reply = folder / f"{name_of(prompt.decode())}.reply"
    if not reply.exists():
        reply.with_suffix(".prompt").write_bytes(prompt)
        sys.exit(f"{reply.name} is missing.")
    sys.stdout.buffer.write(reply.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
