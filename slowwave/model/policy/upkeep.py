from pydantic import Field

from slowwave.model.report import Strict

_CENTURY = 36_500


class Decay(Strict):
    half_life_days: float = Field(30, gt=0, description="Days in which unused memory loses half its strength.")
    reinforcement: float = Field(0.5, ge=0, le=1, description="The share of its missing strength that a use restores.")
    identity: list[str] = Field(
        ["name", "pronouns", "birthday"], description="Predicates that say who someone is. Their claims do not fade."
    )


class Retention(Strict):
    archive_after_days: float | None = Field(
        None,
        gt=0,
        le=_CENTURY,
        description="Archive messages, notes and tool calls unused for this long. Unset, age alone archives nothing.",
    )
    tombstone_after_days: float | None = Field(
        None, gt=0, le=_CENTURY, description="Tombstone what has been archived for this long. Unset, nothing is."
    )
    purge_after_days: float | None = Field(
        None, gt=0, le=_CENTURY, description="Recommend purging what has been tombstoned for this long."
    )
    recheck_days: float = Field(
        30, gt=0, le=_CENTURY, description="Days after which an item that retention spared is looked at again."
    )


class Tasks(Strict):
    lease_seconds: float = Field(900, gt=0, le=31_536_000, description="How long a claim on a task lasts by default.")
    max_attempts: int = Field(3, ge=1, description="Park a task after this many failures and lapsed leases.")
