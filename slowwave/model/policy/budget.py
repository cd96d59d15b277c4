from pydantic import Field

from slowwave.model.report import Strict


class Budget(Strict):
    rows: int = Field(20_000, ge=1, description="The most items in one batch.")
    batches: int = Field(10_000, ge=1, description="The most batches that one step runs in a cycle.")
    seconds: float = Field(3600, gt=0, description="After this long, each remaining step runs one batch only.")
