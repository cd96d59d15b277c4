from pydantic import Field

from slowwave.model.report import Strict


class Awareness(Strict):
    """How the awareness core asks and rests."""

    daily_calls: int = Field(100, ge=0, description="The most calls to teachers by ask and think in any 24 hours.")
    daily_tokens: int = Field(200_000, ge=0, description="The most tokens that those calls may use.")
    answer_days: float = Field(30, ge=0, description="How long a teacher's answer is reused before it is asked again.")
    answer_above: float = Field(0.55, ge=0, le=1, description="The confidence below which ask does not answer.")
    teachers_see_memory: list[str] = Field(
        [], description="The teachers to which ask may show what it recalled, so that they answer from it."
    )
    open_questions: int = Field(10, ge=0, description="The most open questions about each kind of gap.")
    recurring_after: int = Field(3, ge=2, description="An error recurs once this many experiences have met it.")
    surprise_above: float = Field(0.8, gt=0, le=1, description="The prediction error that makes a surprise.")
    risky_above: float = Field(0.25, gt=0, le=1, description="The chance of failing that makes a step risky.")
    window_calls: int = Field(
        5000, ge=10, description="The world model learns from this many of the latest tool calls."
    )
    rest_above: float = Field(
        0.9, gt=0, le=1, description="The share of CPU, memory or GPU in use that calls for rest."
    )
    sleep_after: int = Field(200, ge=1, description="The backlog of events at which the core asks for a sleep.")
    trait_after: int = Field(5, ge=2, description="The fewest results that can make a strength or a limit.")
