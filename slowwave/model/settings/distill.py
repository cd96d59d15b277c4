from pydantic import Field

from slowwave.model.report import Strict


class Distill(Strict):
    """The [distill] section."""

    teacher: str | None = Field(None, description="The teacher that judges the periods that are due.")
    periods: int = Field(4, ge=1, description="The most periods that it judges in one cycle.")
    max_tokens: int = Field(100_000, ge=1, description="The most tokens that it spends in one cycle.")


class Export(Strict):
    """The [export] section."""

    folders: list[str] = Field(
        [],
        description="Folders that every cycle exports to, relative to the home. {space} stands for the space's name; "
        "a folder without it takes the default space only.",
    )
