"""A space's rules. Every change makes a new version, and every row records the version in force."""

from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from slowwave.model.policy.awareness import Awareness
from slowwave.model.policy.beliefs import Beliefs
from slowwave.model.policy.budget import Budget
from slowwave.model.policy.distill import Distill
from slowwave.model.policy.recall import Recall
from slowwave.model.policy.skills import Trials
from slowwave.model.policy.upkeep import Decay, Retention, Tasks
from slowwave.model.report import Strict


class Switches(Strict):
    cycles: bool = Field(True, description="Let schedules, triggers and `sleep --all` run cycles. Off is a pause.")
    trials: bool = Field(True, description="Open trials and decide them.")
    teachers: bool = Field(True, description="Call the teachers named in the settings.")
    webhooks: bool = Field(True, description="Deliver to the webhook named in the settings.")


class Policy(Strict):
    timezone: str = Field("UTC", description="The zone of weeks, months, and times written without one.")
    enabled: Switches = Field(default_factory=Switches)
    budget: Budget = Field(default_factory=Budget)
    beliefs: Beliefs = Field(default_factory=Beliefs)
    tasks: Tasks = Field(default_factory=Tasks)
    decay: Decay = Field(default_factory=Decay)
    retention: Retention = Field(default_factory=Retention)
    trials: Trials = Field(default_factory=Trials)
    distill: Distill = Field(default_factory=Distill)
    recall: Recall = Field(default_factory=Recall)
    awareness: Awareness = Field(default_factory=Awareness)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name} is no time zone; use a name such as Asia/Taipei") from None
        return name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
