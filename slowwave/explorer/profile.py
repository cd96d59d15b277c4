"""What a person may tell the explorer about one application, and how a run logs in."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from slowwave.explorer.routes import origin_of
from slowwave.model.report import Strict

PASSWORD = "SLOWWAVE_APP_PASSWORD"


class LoginStep(Strict):
    fill: str | None = Field(None, description="The label or name of an input.")
    value: str = Field("", description="Text, {user} or {password}.")
    click: str | None = Field(None, description="The label of a button.")

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        from slowwave.explorer.words import cue, holds

        if (self.fill is None) == (self.click is None):
            raise ValueError('a login step has either "fill" or "click"')
        if self.fill and holds(self.fill, cue("labels.secret")) and self.value != "{password}":
            raise ValueError(
                f"a profile is stored, so it may not hold a secret. Write {{password}}, and set {PASSWORD}"
            )
        return self


class Profile(Strict):
    login: list[LoginStep] = Field([], description="Steps that replace the built-in login.")
    reads: list[str] = Field([], description="Patterns of calls that only read.")
    never: list[str] = Field([], description="Patterns of calls that look like reads and are not.")
    origins: list[str] = Field([], description="Other origins that the browser may reach.")
    paths: list[str] = Field([], description="Folders of the site, outside the application, that may be explored too.")
    skip: list[str] = Field([], description="Labels of menu entries that must not be opened.")

    @field_validator("paths")
    @classmethod
    def _paths(cls, given: list[str]) -> list[str]:
        if wrong := [path for path in given if not path.startswith("/")]:
            raise ValueError(f'"{wrong[0]}" is not a path. Write it like /accounts/')
        return given

    @field_validator("origins")
    @classmethod
    def _origins(cls, given: list[str]) -> list[str]:
        if wrong := [origin for origin in given if not origin_of(origin).startswith(("http://", "https://"))]:
            raise ValueError(f'"{wrong[0]}" is not an origin. Write it like https://cdn.example.com')
        return sorted({origin_of(origin) for origin in given})


@dataclass(frozen=True)
class Access:
    """Lives only in memory, for the length of one run."""

    password: str | None = field(default=None, repr=False)
    state: Path | None = None
    by_hand: bool = False
    url: str | None = field(default=None, repr=False)  # as it was given; the stored one has no token

    @classmethod
    def given(
        cls,
        password: str | None = None,
        state: str | os.PathLike[str] | None = None,
        by_hand: bool = False,
        url: str | None = None,
    ) -> Self:
        return cls(password or os.environ.get(PASSWORD), Path(state).expanduser() if state else None, by_hand, url)
