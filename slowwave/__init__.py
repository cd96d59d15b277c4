"""The sleep cycle for an AI agent's memory. The names in `__all__` are the public Python surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from slowwave.model.errors import SlowwaveError

if TYPE_CHECKING:
    from slowwave.awareness.axes import AXES, Moment
    from slowwave.awareness.body import Machine
    from slowwave.awareness.core import Awareness
    from slowwave.awareness.frames import Frame, Signal, Urge
    from slowwave.memory import Memory

__all__ = [
    "AXES",
    "Awareness",
    "Frame",
    "Machine",
    "Memory",
    "Moment",
    "Signal",
    "SlowwaveError",
    "Urge",
    "__version__",
]
__version__ = "0.1.0"

# Loaded on first use, so that a capture hook pays for the standard library only.
_HOMES = {
    "AXES": "slowwave.awareness.axes",
    "Awareness": "slowwave.awareness.core",
    "Frame": "slowwave.awareness.frames",
    "Machine": "slowwave.awareness.body",
    "Memory": "slowwave.memory",
    "Moment": "slowwave.awareness.axes",
    "Signal": "slowwave.awareness.frames",
    "Urge": "slowwave.awareness.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slowwave' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
