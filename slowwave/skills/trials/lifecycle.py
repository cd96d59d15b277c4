"""A revision's identity, and the moves that its status may make."""

from collections.abc import Mapping
from typing import Any

from slowwave.model.item import fingerprint
from slowwave.model.trials import Result, Status

BEHAVIOUR = ("name", "family", "applies", "preconditions", "procedure", "success", "recovery")

# For each result that moves a revision: from where, and to where.
MOVES: dict[Result, tuple[tuple[Status, ...], Status]] = {
    "opened": (("proposed", "adopted", "revoked"), "trialed"),
    "adopt": (("trialed",), "adopted"),
    "reject": (("trialed",), "revoked"),
    "demote": (("adopted",), "revoked"),
    "lapse": (("adopted",), "revoked"),
    "withdraw": (("proposed", "trialed", "adopted"), "revoked"),
}


def may_move(before: str, after: str) -> bool:
    return any(before in starts and after == end for starts, end in MOVES.values())


def checksum_of(skill: Mapping[str, Any]) -> str:
    """Equal for two skills that tell an agent the same thing, whatever their notes and sources."""
    return f"rev-{fingerprint({part: skill[part] for part in BEHAVIOUR if skill.get(part)})[:20]}"
