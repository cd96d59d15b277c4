from typing import Literal, Self

from pydantic import Field, model_validator

from slowwave.model.report import Strict


class OwnCheck(Strict):
    name: str = Field(
        pattern=r"^[A-Za-z]\w*$", description="The check's name in the quarantine and the gate's results."
    )
    table: Literal["events", "derived", "salience"] = Field(description="The table whose new rows it checks.")
    expect: str | None = Field(None, description="An SQL condition. A row for which it is false fails.")
    suite: str | None = Field(None, description="Or a Great Expectations suite, as a JSON file in the home.")
    kinds: list[str] = Field([], description="Check only items of these kinds.")
    severity: Literal["block", "warn"] = Field("block", description="Quarantine a row that fails, or only warn.")
    reason: str | None = Field(None, description="What is wrong with a row that fails.")

    @model_validator(mode="after")
    def _expects_one_thing(self) -> Self:
        if bool(self.expect) == bool(self.suite):
            raise ValueError(f'the check "{self.name}" needs either expect or suite')
        if self.kinds and self.table == "salience":
            raise ValueError(f'the check "{self.name}" has kinds, but rows of salience have none')
        return self
