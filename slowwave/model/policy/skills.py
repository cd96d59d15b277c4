from pydantic import Field

from slowwave.model.report import Strict


class Trials(Strict):
    """How skills are tried. A trial keeps the values that it opened with."""

    controls: int = Field(50, ge=1, le=500, description="Graded controls that a family needs before a trial opens.")
    quota: int = Field(50, ge=1, le=1000, description="Attempts with the skill that decide a trial; 5 at least count.")
    window_days: float = Field(7, gt=0, le=3650, description="Days that an attempt waits for its outcome.")
    alpha: float = Field(
        0.025, gt=0, le=0.25, description="The level of a first trial's one-sided test. Each re-trial halves it."
    )
    margin: float = Field(0.1, ge=0, le=1, description="The least gain in success rate that is worth adopting.")
    control_share: float = Field(
        0.5, ge=0, le=1, description="The chance that a randomised attempt is a control while a trial is open."
    )
    holdout_share: float = Field(0.1, ge=0, le=1, description="That chance once the skill is adopted.")
    experiences: int = Field(3, ge=3, description="Experiences in which a procedure must occur to be proposed.")
