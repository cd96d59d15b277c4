"""Takes in documents about an application, and demonstrations recorded with Chrome's DevTools Recorder."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from slowwave.explorer.files import read_text
from slowwave.explorer.ledger import DEMONSTRATION, DOCUMENT, Ledger
from slowwave.explorer.routes import route_of
from slowwave.model.errors import BadInputError
from slowwave.model.report import counted

_ACTIONS = {"click": "click", "doubleClick": "open", "change": "fill in"}


def learn(ledger: Ledger, path: Path) -> str:
    """Returns what was found, in words."""
    text = read_text(path)
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        title, steps = _recording(path, text)
        ledger.put(DEMONSTRATION, ledger.ref("demonstration", title), title=title, steps=steps)
        return f'a demonstration, "{title}", of {counted(len(steps), "step")}'
    if re.search(r"<!-- \w+-[0-9a-f]+ [0-9a-f]{6} [0-9a-f]{6} -->", text):
        raise BadInputError(
            f"{path} is a manual that slowwave wrote, so it is no evidence. Use: slowwave app manual --read"
        )
    if not (passages := list(_passages(text))):
        raise BadInputError(f"{path} holds no text.")
    for heading, passage in passages:
        ref = ledger.ref("passage", heading, passage)
        if not ledger.get(DOCUMENT, ref):  # a copy is not more support
            ledger.put(DOCUMENT, ref, text=passage, heading=heading, title=path.name)
    return f"a document of {counted(len(passages), 'passage')}"


def _passages(text: str) -> Iterator[tuple[str, str]]:
    heading, tokens = "", MarkdownIt().parse(text)
    for before, token in pairwise(tokens):
        if token.type == "inline":
            plain = "".join(" " if part.type.endswith("break") else part.content for part in token.children or ())
            if before.type == "heading_open":
                heading = plain
            elif plain.strip():
                yield heading, plain.strip()


def _recording(path: Path, text: str) -> tuple[str, list[dict[str, Any]]]:
    """What was pressed and which fields were filled in. What was typed is dropped."""
    try:
        recording = json.loads(text)
        steps = [step for raw in recording["steps"] if (step := _step(raw))]
        title = str(recording.get("title") or path.stem)
    except (ValueError, KeyError, TypeError, AttributeError, IndexError):
        raise BadInputError(
            f"{path} is not a recording. In Chrome's Recorder panel, choose Export, then JSON."
        ) from None
    # A click on a field comes before typing into it.
    steps = [step for step, after in zip(steps, [*steps[1:], None], strict=False) if not _same_field(step, after)]
    if not steps:
        raise BadInputError(f"{path} has no step on anything with a label.")
    return title, steps


def _same_field(step: dict[str, Any], after: dict[str, Any] | None) -> bool:
    return bool(after and after["action"] == "fill in" and after["label"] == step["label"])


def _step(raw: dict[str, Any]) -> dict[str, Any] | None:
    if raw["type"] == "navigate":
        return {"action": "go to", "label": route_of(raw["url"], record=True), "route": route_of(raw["url"])}
    selectors = [chain if isinstance(chain, str) else chain[-1] for chain in raw.get("selectors", ())]
    # On a field, the text selector quotes what it holds.
    prefixes = ("aria/",) if raw["type"] == "change" else ("aria/", "text/")
    labels = (re.sub(r"\[role=.*\]$", "", s[5:]).strip(" :：*") for p in prefixes for s in selectors if s.startswith(p))
    label = next(filter(None, labels), None)
    return (
        {"action": _ACTIONS[raw["type"]], "label": label, "route": None} if label and raw["type"] in _ACTIONS else None
    )
