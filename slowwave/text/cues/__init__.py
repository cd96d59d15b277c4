"""Language cues are data: one TOML file a topic, beside this module."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def cues(topic: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))
