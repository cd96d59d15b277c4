"""The weights of the ranking, for each genre of memory. benchmarks/recall_fit.py fits them and writes weights.json."""

import json
from collections.abc import Sequence
from pathlib import Path

from slowwave.recall.entries import TURN_BITS, Entry

FILE = Path(__file__).with_name("weights.json")
# By genre, then by name. A signal's weight is a factor on it, and a prior's is the logarithm of a factor on their sum.
WEIGHTS: dict[str, dict[str, float]] = json.loads(FILE.read_bytes())


def genre_of(best: Sequence[Entry]) -> str:
    """What the best matches are. A friend answers in a line, and an agent at work answers at length."""
    if any(entry.origin in ("agent", "tool") for entry in best):
        return "project" if 2 * sum(bool(entry.context) for entry in best) > len(best) else "assistant"
    turns = sum(entry.place >= 0 and entry.place % (1 << TURN_BITS) > 0 for entry in best)
    return "people" if 2 * turns > len(best) else "records"
