"""The cycle that the triggers last asked for."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from slowwave.model.times import parse_time
from slowwave.warehouse.files import write_text
from slowwave.warehouse.space import Space

# If a requested cycle has not begun by then, the request is taken to be lost.
ASK_AGAIN = timedelta(minutes=15)


@dataclass(frozen=True)
class Request:
    after_cycle: int
    scope: str
    at: str
    repeated: bool = False  # an earlier one was lost

    def is_lost(self, clock: datetime) -> bool:
        return clock - parse_time(self.at) >= ASK_AGAIN


def open_request(space: Space, last_cycle: int) -> Request | None:
    """None once a later cycle has begun."""
    try:
        request = Request(**json.loads((space.folder / "requested.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return request if request.after_cycle == last_cycle else None


def write_request(space: Space, request: Request) -> None:
    write_text(space.folder / "requested.json", json.dumps(asdict(request)))
