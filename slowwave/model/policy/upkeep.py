from pydantic import Field

from slowwave.model.report import Strict


class Decay(Strict):
    half_life_days: float = Field(30, gt=0, description="Days in which unused memory loses half its strength.")


class Retention(Strict):
    archive_after_days: float | None = Field(
        None, gt=0, description="Archive messages and notes older than this. Unset, age alone archives nothing."
    )


class Tasks(Strict):
    """How tasks are leased and retried."""
