"""Whether a name is that of a place. One also moves to another editor or mail host."""

import gzip
from functools import cache
from pathlib import Path

from slowwave.text.names import name_parts

PLACES = Path(__file__).with_name("places.txt.gz")


def place_key(name: str) -> str:
    return " ".join(name_parts(name))


def is_place(name: str) -> bool:
    """Also a part of one, or its usual short form: "North London", "New York"."""
    key = place_key(name)
    return any(form in _places() for form in (key, f"{key} city", key.partition(" ")[2] or key))


@cache
def _places() -> frozenset[str]:
    return frozenset(gzip.decompress(PLACES.read_bytes()).decode().splitlines()[1:])
