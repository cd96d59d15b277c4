"""The native events: what `ingest` accepts as JSON Lines."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from slowwave.model.errors import BadInputError
from slowwave.model.report import Strict
from slowwave.model.times import parse_time


def _time(value: object, info: ValidationInfo) -> datetime:
    """Reads a time with the function given as context, which knows the space's zone and date order."""
    try:
        if callable(info.context):
            time: datetime = info.context(value)
            return time
        return parse_time(value if isinstance(value, datetime) else str(value), UTC)
    except BadInputError as error:
        raise ValueError(str(error)) from None


def _own_id(id: str) -> str:
    if id.startswith("$"):
        raise ValueError("ids that start with $ are slowwave's own")
    return id


def _text(text: str) -> str:
    if text.isspace():
        raise ValueError("it is blank")
    return text


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Time = Annotated[datetime, BeforeValidator(_time)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Text = Annotated[str, Field(min_length=1), AfterValidator(_text)]
AnyCase = BeforeValidator(_lower)
Words = Annotated[list[Word], BeforeValidator(_listed)]
Lines = Annotated[list[Text], BeforeValidator(_listed)]


class Event(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    id: Annotated[Word, AfterValidator(_own_id)] | None = None
    at: Time | None = None
    actor: Word | None = None
    conversation: Word | None = None
    context: Words = Field(default_factory=list)  # pydantic would deep-copy a literal for each event


class Message(Event):
    text: Text
    role: Word = "user"


class Claim(Event):
    actor: Word
    subject: Word
    predicate: Word
    value: Annotated[Text, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)]
    stance: Annotated[Literal["support", "reject"], AnyCase] = "support"
    valid_from: Time | None = None
    valid_until: Time | None = None
    evidence: Words = []

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_until <= self.valid_from:
            raise ValueError("valid_until must come after valid_from")
        return self


class Insight(Event):
    text: Text
    needs_all: Words = []
    needs_any: Words = []


class Constraint(Event):
    text: Text


class Retract(Event):
    actor: Word
    target: Word
    reason: str | None = None


class Commitment(Event):
    text: Text
    due_at: Time | None = None
    priority: int = Field(0, ge=-(10**6), le=10**6)


class Resolve(Event):
    target: Word
    status: Annotated[Literal["fulfilled", "cancelled", "blocked"], AnyCase]


class Match(Strict):
    type: Word | None = None
    actor: Word | None = None
    subject: Word | None = None
    predicate: Word | None = None
    contains: Word | None = None


class Watch(Event):
    kind: Annotated[Literal["delta", "silence"], AnyCase]
    match: Match
    due_at: Time | None = None

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if self.kind == "silence" and self.due_at is None:
            raise ValueError("a silence watch needs due_at")
        return self


class Task(Event):
    action: Word
    target: Word | None = None
    priority: int = Field(0, ge=-(10**6), le=10**6)


class Skill(Event):
    name: Word
    family: Word
    procedure: Annotated[Lines, Field(min_length=1)]
    preconditions: Lines = []
    success: Lines = []
    recovery: Lines = []
    notes: str | None = None


class Decision(Event):
    choice: Annotated[Literal["act", "ask", "defer", "silence"], AnyCase]
    retrieved: Words = []
    used: Words = []
    revision: Word | None = None


class Attempt(Event):
    family: Word
    revision: Word | None = None
    control: bool = False
    stratum: Word | None = None
    environment: Word | None = None
    decision: Word | None = None

    @model_validator(mode="after")
    def _has_one_arm(self) -> Self:
        if self.revision and self.control:
            raise ValueError("an attempt names a revision or is a control, not both")
        return self


class Outcome(Event):
    family: Word
    status: Annotated[Literal["success", "partial", "failure", "aborted", "unknown"], AnyCase]
    attempt: Word | None = None
    terminal: bool = True


EVENT_TYPES: dict[str, type[Event]] = {model.__name__.lower(): model for model in Event.__subclasses__()}
