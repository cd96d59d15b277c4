"""Runs a skill's verifier in a process of its own, so that no client waits. Standard library only until it runs."""

import subprocess
import sys
from pathlib import Path

from slowwave.warehouse.space import Space


def start_verifying(space: Space, conversation: str, folder: str) -> None:
    command = [sys.executable, "-P", "-m", __name__, str(space.home), space.name, conversation, folder]
    nothing = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


if __name__ == "__main__":
    from slowwave.skills.hooks import on_stop

    home, name, conversation, folder = sys.argv[1:]
    on_stop(Space.at(home, name), conversation, Path(folder))
