"""What `slowwave.toml` may hold: how this machine is set up, as opposed to a space's policy."""

from typing import Any, Self

from pydantic import Field, model_validator

from slowwave.model.report import Strict
from slowwave.model.settings.checks import OwnCheck
from slowwave.model.settings.consolidate import Consolidate
from slowwave.model.settings.distill import Distill, Export
from slowwave.model.settings.explorer import Explore
from slowwave.model.settings.recall import Semantic
from slowwave.model.settings.schedule import Schedule
from slowwave.model.settings.skills import Compile
from slowwave.model.settings.storage import Storage
from slowwave.model.settings.teachers import Teacher
from slowwave.model.settings.webhook import Webhook


class Settings(Strict):
    teachers: dict[str, Teacher] = {}
    consolidate: Consolidate = Field(default_factory=Consolidate)
    distill: Distill = Field(default_factory=Distill)
    export: Export = Field(default_factory=Export)
    compile: Compile = Field(default_factory=Compile)
    webhook: Webhook = Field(default_factory=Webhook)
    semantic: Semantic = Field(default_factory=Semantic)
    explore: Explore = Field(default_factory=Explore)
    schedule: Schedule = Field(default_factory=Schedule)
    storage: Storage = Field(default_factory=Storage)
    checks: list[OwnCheck] = Field([], description="Your own checks at the gate, each a [[checks]] section.")
    policy: dict[str, Any] = Field({}, description="Values of the policy that hold in every space.")
    spaces: dict[str, dict[str, Any]] = Field({}, description="Other settings for the spaces that match a pattern.")

    @model_validator(mode="after")
    def _teachers_exist(self) -> Self:
        for section, values in self:
            if (name := getattr(values, "teacher", None)) and name not in self.teachers:
                raise ValueError(f'{section}.teacher is "{name}", but there is no [teachers.{name}] section')
        return self
