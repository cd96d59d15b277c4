from pydantic import Field, field_validator

from slowwave.model.errors import BadInputError
from slowwave.model.report import Strict
from slowwave.model.times import parse_span


class Schedule(Strict):
    every: str = Field("12h", description="The time between scheduled cycles.")
    check_every: str = Field("30s", description="How often `serve` looks for a reason to start a cycle early.")
    rest: str = Field("10m", description="The least time between a full cycle and a triggered one.")
    backlog: int = Field(1000, ge=1, description="This many waiting events start a cycle.")
    long_conversation: int = Field(60, ge=1, description="A conversation with this many new events starts a cycle.")
    eventful_conversation: int = Field(5, ge=1, description="So does one with this many failures, rules or promises.")
    workers: int | None = Field(None, ge=1, description="Processes that `sleep --all` and the schedule use.")
    quiet: str = Field("10m", description="How long a conversation must be silent to count as over.")

    @field_validator("every", "check_every", "rest", "quiet")
    @classmethod
    def _is_a_span(cls, text: str) -> str:
        try:
            parse_span(text)
        except BadInputError as error:
            raise ValueError(str(error)) from None
        return text
