from pydantic import Field

from slowwave.model.report import Strict


class Recall(Strict):
    """How memory is recalled."""

    relevance: float = Field(
        0.35, ge=0, le=1, description="The share of a query that the best match must cover, or nothing is returned."
    )
    strict_relevance: float = Field(
        0.5, ge=0, le=1, description="The share that every match must cover in a strict recall, such as a hook's."
    )
    briefing_characters: int = Field(4000, ge=1, description="The budget of `wake`, unless it is given one.")
