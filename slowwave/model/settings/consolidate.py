from pydantic import Field

from slowwave.model.report import Strict


class Consolidate(Strict):
    """The [consolidate] section."""

    teacher: str | None = Field(None, description="The teacher that proposes what the rules miss.")
    max_tokens: int = Field(200_000, ge=1, description="The most tokens that the teacher may use in one cycle.")
    batch_characters: int = Field(6000, ge=200, description="The most text in one request to the teacher.")
