from pydantic import Field

from slowwave.model.report import Strict


class Compile(Strict):
    """The [compile] section."""

    teacher: str | None = Field(None, description="The teacher that rewords the steps of proposed skills.")
    max_tokens: int = Field(20_000, ge=1, description="The most tokens that it may use for one batch of skills.")
