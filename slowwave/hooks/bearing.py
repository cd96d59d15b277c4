"""What in memory bears on a prompt. Nobody asked for it, so the bar is high and the usual answer is nothing."""

import re
from collections.abc import Collection, Sequence

from slowwave.model.item import Item
from slowwave.model.kinds import kinds, traits
from slowwave.model.settings import Settings
from slowwave.model.times import day_in
from slowwave.recall.excerpts import CITATION, stems_of
from slowwave.recall.search import find
from slowwave.text.cues import cues
from slowwave.text.sentences import sentence_spans
from slowwave.warehouse.snapshot import Snapshot

_MOST, _CANDIDATES, _CHARACTERS = 3, 12, 450
_NEVER = ("tool_call", "experience", "constraint")  # raw output, copies of prompts, and what is told as an instruction
_WRAPPED = re.compile(r"<([a-z]+[_-][\w-]+)>.*?</\1>", re.DOTALL)  # what a host put around the person's words
_FOLDERS = re.compile(r"(?<!\S)[~@]?/\S+/")  # all paths of a project begin alike
_LEAST_WORDS, _ENOUGH_WORDS = 2, 10
# The share of the prompt's subject that a passage must hold. A question wants an answer; a request seldom needs one.
_FOR_A_QUESTION, _FOR_A_REQUEST = 0.5, 0.75


def bearing_on(
    prompt: str,
    snapshot: Snapshot,
    settings: Settings,
    contexts: Sequence[str],
    conversation: str,
    without: Collection[str],
) -> dict[str, str]:
    """A line for each item, by its id."""
    prompt = _FOLDERS.sub("", _WRAPPED.sub("", prompt[:20_000])).strip()[:2000]
    subject = _subject(prompt)
    if len(subject) < _LEAST_WORDS or prompt.startswith("/") or _cue("goes_on", prompt):
        return {}
    meaning = None
    if settings.semantic.enabled:
        from slowwave.recall.semantic.similarity import Meaning

        meaning = Meaning(snapshot, settings)
    asks = _cue("asks", prompt)
    share = _FOR_A_QUESTION if asks else _FOR_A_REQUEST
    needed = max(_LEAST_WORDS, share * min(len(subject), _ENOUGH_WORDS))
    # Among thousands of messages, some share two or three words with any prompt.
    needed_of_talk = max(
        share * min(len(subject), 2 * _ENOUGH_WORDS), min(len(subject), 3) if asks else 4, _LEAST_WORDS
    )
    searched = [name for name, kind in kinds().items() if kind.search_weight is not None and name not in _NEVER]
    lines: dict[str, str] = {}
    passages: set[str] = set()
    for hit in find(
        snapshot, prompt, limit=_CANDIDATES, kinds=searched, context=contexts, strict=not asks, meaning=meaning
    ):
        item, passage = hit.item, _best_part(_WRAPPED.sub("", hit.passage), subject)
        enough = len(subject & stems_of(passage)) >= (needed_of_talk if item.conversation else needed)
        if not enough or not _is_worth_telling(item, hit.status, passage, conversation):
            continue
        if passage not in passages and len(passages) < _MOST:
            passages.add(passage)  # what was shown keeps its place, or asking again would bring ever weaker matches
            if item.id not in without and not any(id in without or id in lines for id in item.sources):
                who = item.actor if item.kind == "message" else traits(item.kind).label
                day = day_in(item.occurred_at, snapshot.policy.zone)
                lines[item.id] = f"- {day}, {who or 'someone'}: {passage} [#{item.id}]"
    return lines


def is_about(prompt: str, rule: str) -> bool:
    subject = _subject(rule)
    return len(subject & _subject(prompt)) >= max(_LEAST_WORDS, len(subject) / 2)


def _is_worth_telling(item: Item, status: str, passage: str, conversation: str) -> bool:
    if item.origin in ("tool", "injected") or status not in ("active", "accepted", "current", "permanent", "adopted"):
        return False
    # The agent has this conversation already, and an earlier question or a step's narration tells it nothing.
    return item.conversation != conversation and not (item.kind == "message" and _cue("tells_nothing", passage))


def _subject(text: str) -> set[str]:
    return stems_of(text) - stems_of(cues("prompts")["empty"])


def _cue(name: str, text: str) -> bool:
    return bool(re.search(cues("prompts")[name], text, re.IGNORECASE))


def _best_part(text: str, subject: set[str]) -> str:
    """The run of whole sentences that holds most of the subject."""
    sentences = [" ".join(CITATION.sub("", text[start:end]).split()) for start, end in sentence_spans(text)]
    held = [subject & stems_of(sentence) for sentence in sentences]
    best, most = "", 0
    for first in (place for place, stems in enumerate(held) if stems):
        last = first + 1
        while last < len(sentences) and len(" ".join(sentences[first : last + 1])) <= _CHARACTERS:
            last += 1
        if (score := len(set[str]().union(*held[first:last]))) > most and len(sentences[first]) <= 2 * _CHARACTERS:
            best, most = " ".join(sentences[first:last]), score
    return best
