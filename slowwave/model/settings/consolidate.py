from pydantic import Field

from slowwave.model.report import Strict


class Consolidate(Strict):
    """The [consolidate] section."""

    teacher: str | None = Field(None, description="The teacher that reads each finished conversation.")
    max_tokens: int = Field(200_000, ge=1, description="The most tokens that the teacher may use in one cycle.")
    max_failures: int = Field(3, ge=1, description="After so many failures in a row, a cycle stops asking the teacher.")
    batch_characters: int = Field(40_000, ge=200, description="The most text in one request to the teacher.")
