"""Raises a Prefect event for each space that needs a cycle now. A deployment's trigger starts it."""

import logging
from pathlib import Path

from prefect import flow
from prefect.events import emit_event

from slowwave.operations.fleet import existing_home, is_paused
from slowwave.operations.triggers import newly_wanted
from slowwave.readers.sources import take_in_sources
from slowwave.session import read_settings, silent
from slowwave.warehouse.space import Space, find_home, space_names

CYCLE_WANTED = "slowwave.cycle.wanted"
log = logging.getLogger(__name__)


def raise_events(home: Path) -> int:
    raised = 0
    for space in (Space.at(home, name) for name in space_names(home)):
        try:
            if is_paused(space):
                continue
            take_in_sources(space, silent)
            wanted = newly_wanted(space, read_settings(space).schedule)
        except Exception as error:  # one damaged space must not silence the rest
            log.warning("Space %s could not be checked (%s). Run: slowwave doctor", space.name, type(error).__name__)
            continue
        if wanted:
            resource = {
                "prefect.resource.id": f"slowwave.space.{space.name}",
                "space": space.name,
                "scope": wanted.scope,
            }
            emit_event(CYCLE_WANTED, resource, payload={"reasons": wanted.reasons})
            raised += 1
    return raised


@flow(name="check", persist_result=False)
def check_spaces(home: str | None = None) -> int:
    """Looks at every space, and returns how many cycles it asked for."""
    return raise_events(existing_home(find_home(home)))
