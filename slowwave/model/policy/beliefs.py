from pydantic import Field

from slowwave.model.report import Strict


class Beliefs(Strict):
    one_value: list[str] = Field(
        ["name", "lives_in", "works_at", "timezone"],
        description="Predicates that hold one value at a time. All others hold many.",
    )
