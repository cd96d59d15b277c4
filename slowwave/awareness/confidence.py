"""How likely each passage found is to be the one that answers.

It is a multinomial logistic regression, in which the passages compete with each other and with "none of them".
"""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from slowwave.awareness.answer_spans import answering, nearest
from slowwave.recall.search import Hit
from slowwave.teachers.questions import has_cue, key_terms
from slowwave.text.sentences import sentences
from slowwave.warehouse.snapshot import Snapshot

WEIGHTS = Path(__file__).with_name("confidence.json")  # benchmarks/asking.py fits them
CONSIDERED = 10  # passages
_USUAL_LAST = 0.5  # of the best score: what the last of so many would have, where fewer were found
_PARTICULAR = re.compile(r'(?<=[a-z,] )[A-Z]\w+|"[^"]+"|\d+')
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def chances(snapshot: Snapshot, question: str, hits: Sequence[Hit]) -> list[float]:
    """One for each hit. What they leave of 1 is the chance that none answers."""
    weights = _weights()
    odds = [
        math.exp(sum(weights[name] * value for name, value in each.items())) for each in signs(snapshot, question, hits)
    ]
    return [each / (1 + sum(odds)) for each in odds]


def signs(snapshot: Snapshot, question: str, hits: Sequence[Hit]) -> list[dict[str, float]]:
    if not hits:
        return []
    scores = [max(hit.score, 0.01) for hit in hits]
    speakers = frozenset[str]().union(*(key_terms(hit.item.actor or "") for hit in hits))
    asked, worths = key_terms(question), hits[0].asked
    topic, whole = asked - speakers, sum(worths.values()) or 1
    rare = {stem for stem in worths if sum(stem in hit.stems for hit in hits) <= 2}
    of_the_question = {
        "bias": 1,
        "the last beside the best": math.log(min(scores) / max(scores) if len(hits) >= CONSIDERED else _USUAL_LAST),
        "asks for a guess": has_cue("asks_for_a_guess", question),
        "names a year": bool(_YEAR.search(question)),
    }
    found = []
    for hit, score, prompt in zip(hits, scores, _questions_before(snapshot, hits), strict=True):
        statement, speaker = nearest(question, hit.passage) or "", hit.item.actor or ""
        particulars = [name for name in _PARTICULAR.findall(statement) if speakers.isdisjoint(key_terms(name))]
        of_the_hit = {
            "score": math.log(min(score, 5)),
            "score beside the best": math.log(score / max(scores)),
            "worth held": sum(worths[stem] for stem in hit.stems & worths.keys()) / whole,
            "worth that few others hold": sum(worths[stem] for stem in hit.stems & rare) / whole,
            "terms in one statement": min(len(topic & key_terms(statement)), 4),
            "states it all": bool(answering(question, hit.passage, speaker)),
            "names and figures": min(len(particulars), 2),
            "replies to such a question": len(topic & key_terms(prompt)) / (len(topic) or 1),
            "a command, when asked how": hit.item.kind == "command" and has_cue("asks_for_a_command", question),
            "another speaker is asked about": bool(asked & speakers) and asked.isdisjoint(key_terms(speaker)),
        }
        found.append(of_the_question | of_the_hit)
    return found


def _questions_before(snapshot: Snapshot, hits: Sequence[Hit]) -> list[str]:
    """For each hit, what the message just before it asked."""
    places = [hit.item.seq - 1 for hit in hits if hit.item.kind == "message"]
    before = {(item.conversation, item.seq + 1): item for item in snapshot.find(seq=places, derived=False)}
    turns = (before.get((hit.item.conversation, hit.item.seq)) if hit.item.kind == "message" else None for hit in hits)
    texts = (turn.text[-600:] if turn and turn.kind == "message" else "" for turn in turns)
    return [" ".join(each for each in sentences(text) if has_cue("is_question", each)) for text in texts]


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
