"""The spaces of the home, for its owner to choose from."""

from slowwave.dashboard.visit import Context, Visit
from slowwave.warehouse.space import space_names


def read(visit: Visit) -> Context:
    visit.session.require_owner("Listing the spaces")
    return {"spaces": visit.listed("spaces", 100, space_names(visit.session.space.home))}
