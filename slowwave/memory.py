"""`Memory`: one space, with a method for each command."""

import inspect
import os
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from slowwave import api
from slowwave.session import Session, silent
from slowwave.warehouse.space import Space

P = ParamSpec("P")
R = TypeVar("R")


def _method(function: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate["Memory", P], R]:
    @wraps(function)
    def method(memory: "Memory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(memory._session, *args, **kwargs)

    return method


class Memory:
    """One agent's or one user's memory. It is safe to share between threads, and to open from many processes.

    `home`, `space` and `token` default to SLOWWAVE_HOME, SLOWWAVE_SPACE and SLOWWAVE_TOKEN. With no token, the caller
    is the owner. `progress` is called with a line of text during long work.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        space: str | None = None,
        *,
        token: str | None = None,
        progress: Callable[[str], None] = silent,
    ):
        self._session = Session(Space.at(home, space), token or os.environ.get("SLOWWAVE_TOKEN"), progress)

    @classmethod
    def _of(cls, session: Session) -> "Memory":
        memory = cls.__new__(cls)
        memory._session = session
        return memory

    def __repr__(self) -> str:
        return f"Memory({str(self._session.space.home)!r}, {self._session.space.name!r})"

    def as_of(self, cycle: str | int) -> "Memory":
        """This memory as a past cycle left it, to read only. Name the cycle by its id, its number or a time."""
        return self._of(replace(self._session, as_of=str(cycle)))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


# Each public function of `api` that takes a session first is a method.
for _module in pkgutil.iter_modules(api.__path__):
    _topic = import_module(f"{api.__name__}.{_module.name}")
    for _name, _function in inspect.getmembers(_topic, inspect.isfunction):
        _own = _function.__module__ == _topic.__name__ and not _name.startswith("_")
        if _own and _function.__code__.co_varnames[:1] == ("session",):
            setattr(Memory, _name, _method(_function))
