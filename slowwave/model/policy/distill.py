from pydantic import Field

from slowwave.model.report import Strict


class Distill(Strict):
    """How memory is distilled. In a length, a Chinese character counts as two, and citations do not count."""

    digest_length: int = Field(8000, ge=1000, description="The longest digest, however heavy its week.")
    essential_length: int = Field(5000, ge=1000, description="The longest essential: about two pages.")
    pattern_conversations: int = Field(3, ge=2, description="In how many conversations or files a pattern must recur.")
    pattern_days: int = Field(30, ge=1, le=3660, description="Within how many days it must do so.")
    look_back: int = Field(
        1000,
        ge=1,
        description="How many recent entries new ones are compared with, and how many more that tell of trouble.",
    )
