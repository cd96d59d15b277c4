"""Idle-time thinking as a Prefect flow."""

from collections import Counter

from prefect import flow
from prefect.artifacts import create_table_artifact

from slowwave.awareness.core import Awareness
from slowwave.flows.sleep import sleep_cycle
from slowwave.model.errors import SlowwaveError
from slowwave.operations.fleet import existing_space
from slowwave.session import Session


@flow(name="think", flow_run_name="{space}: think", persist_result=False)
def think(space: str = "default", steps: int = 20, home: str | None = None) -> dict[str, int]:
    """Runs some frames on one space, then a cycle if the core asked for one. Returns counts only."""
    place = existing_space(home, space)
    try:
        core = Awareness(Session(place))
        figures = Counter(core.step().action for _ in range(steps))
        figures["open_questions"] = len(core.questions())
    except Exception as error:
        # A message may quote memory, so Prefect is told the type only.
        raise SlowwaveError(f"{type(error).__name__} while thinking. To see the cause, run: slowwave think") from None
    create_table_artifact([{"figure": name, "count": count} for name, count in figures.items()], description="Thinking")
    if figures["sleep"]:
        sleep_cycle(space=space, home=home)
    return dict(figures)
