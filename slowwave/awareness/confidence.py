"""How likely the best passage is to be the one that answers: a logistic regression over what the search shows."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from slowwave.awareness.answer_spans import answering, nearest
from slowwave.recall.search import Hit
from slowwave.teachers.questions import key_terms
from slowwave.text.names import name_key

WEIGHTS = Path(__file__).with_name("confidence.json")  # benchmarks/asking.py fits them


def confidence(question: str, best: Hit, hits: Sequence[Hit]) -> float:
    return chance(signs(question, best, hits), _weights())


def chance(found: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in found.items())))


def signs(question: str, best: Hit, hits: Sequence[Hit]) -> dict[str, float]:
    rivals = [hit.score for hit in hits if hit is not best]
    asked, speaker = key_terms(question), best.item.actor or ""
    held = sum(worth for stem, worth in best.asked.items() if stem in best.stems)
    statement = key_terms(nearest(question, best.passage) or "")
    others = {hit.item.actor or "" for hit in hits if name_key(hit.item.actor or "") != name_key(speaker)}
    named = bool(key_terms(speaker) & asked)
    return {
        "bias": 1,
        "score": min(best.score, 3),
        "lead over the second": 1 - min(1, max(rivals, default=0.7 * best.score) / best.score),
        "lead over the fourth": 1 - min(1, min(rivals[:3], default=0.5 * best.score) / best.score),
        "worth held": held / (sum(best.asked.values()) or 1),
        "share in one statement": len(asked & statement) / (len(asked) or 1),
        "terms in one statement": min(len(asked & statement), 4),
        "terms missing": min(len(asked - key_terms(best.passage) - key_terms(speaker)), 4),
        "states it all": float(bool(answering(question, best.passage, speaker))),
        "speaker named": float(named),
        "another speaker named": float(not named and any(key_terms(other) & asked for other in others)),
    }


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
