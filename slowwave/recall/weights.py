"""The weights of the ranking. benchmarks/recall_fit.py fits them and writes weights.json."""

import json
from pathlib import Path

FILE = Path(__file__).with_name("weights.json")
_FITTED = json.loads(FILE.read_bytes())

SIGNALS: dict[str, float] = _FITTED["signals"]  # added up
PRIORS: dict[str, float] = _FITTED["priors"]  # the logarithms of factors on that sum
