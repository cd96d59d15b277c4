"""Every kind of item, declared once, in a module for each feature. Standard library only."""

import pkgutil
from functools import cache
from importlib import import_module

from slowwave.model.kinds.kind import DECLARED, Body, Kind


@cache
def bodies() -> dict[str, type[Body]]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return DECLARED


@cache
def kinds() -> dict[str, Kind]:
    return {name: body.KIND for name, body in sorted(bodies().items())}


def traits(name: str) -> Kind:
    """A kind that a later release or a plug-in stored has the default traits."""
    return kinds().get(name) or Kind(name)


def news() -> list[Kind]:
    """The kinds that a cycle reports having learned, in the order in which they are told."""
    return sorted((kind for kind in kinds().values() if kind.news is not None), key=lambda kind: kind.news or 0)
