"""Runs a family's verifier after the agent stops, in a process of its own."""

import sys
from pathlib import Path

from slowwave.skills.hooks import on_stop
from slowwave.warehouse.space import Space

if __name__ == "__main__":
    home, space, conversation, folder = sys.argv[1:]
    on_stop(Space.at(home, space), conversation, Path(folder))
