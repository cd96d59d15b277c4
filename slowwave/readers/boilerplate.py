"""Finds what a host wraps around every message, by its repeating. Standard library only."""

import re
from collections import Counter
from collections.abc import Sequence

from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.evidence import Message
from slowwave.readers.origins import without_times

_LEAST, _SHARE = 5, 0.8
_EDGE = 8  # lines at each end of a message
_LABEL = re.compile(r"\[[^\]\n]{4,200}\] ")


def _pieces(text: str) -> list[str]:
    label = _LABEL.match(text)
    return [label[0], *text[label.end() :].splitlines(True)] if label else text.splitlines(True)


def _key(piece: str) -> str:
    return fingerprint(without_times(piece).strip())[:12] if len(piece) < 2000 else ""


def trim_boilerplate(messages: Sequence[Item], known: set[str]) -> list[tuple[Item, str]]:
    """Cuts from the ends of messages the lines that nearly all of them carry, and returns what it cut.

    `known` holds hashes of such lines, and grows. A message is never cut to nothing: people do repeat themselves.
    """
    several = [(item, _pieces(item.text)) for item in messages if "\n" in item.text or item.text[:1] == "["]
    enough = max(_LEAST, _SHARE * len(messages))
    if len(several) >= enough:
        ends = ({*map(_key, pieces[:_EDGE]), *map(_key, pieces[-_EDGE:])} for _, pieces in several)
        counts = Counter(key for keys in ends for key in keys)
        known |= {key for key, count in counts.items() if key and count >= enough}
    cut = []
    for item, pieces in several if known else ():
        own = [place for place, piece in enumerate(pieces) if piece.strip() and not _wraps(piece, known)]
        if own and (around := "".join([*pieces[: own[0]], *pieces[own[-1] + 1 :]]).strip()):
            item.text, item.body = (
                "".join(pieces[own[0] : own[-1] + 1]).strip(),
                item.body | Message(trimmed=True).as_dict(),
            )
            cut.append((item, around))
    return cut


def _wraps(piece: str, known: set[str]) -> bool:
    return _key(piece) in known and not piece.startswith("```")
