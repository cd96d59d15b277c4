"""Reads `slowwave.toml`."""

import tomllib
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from slowwave.model.errors import BadInputError
from slowwave.model.report import explain
from slowwave.model.settings import Settings

_OF_THE_WHOLE_HOME = ("storage", "spaces")


def load_settings(home: Path, space: str | None = None) -> Settings:
    """The home's settings, with each [spaces.PATTERN] section that matches the space laid over them in turn."""
    path = home / "slowwave.toml"
    if not path.exists():
        return Settings.model_construct()  # spares every command the building of a validator
    return _parsed(path.read_bytes(), path, space)


@lru_cache(maxsize=8)
def _parsed(content: bytes, path: Path, space: str | None) -> Settings:
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
        settings = Settings.model_validate(values)
        for pattern, section in settings.spaces.items():
            if shared := [name for name in _OF_THE_WHOLE_HOME if name in section]:
                raise BadInputError(
                    f"{path}: {shared[0]} holds for the whole home, so [spaces.{pattern}] cannot set it."
                )
            if space and fnmatchcase(space, pattern):
                settings = Settings.model_validate(values := overlaid(values, section))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    except ValidationError as error:
        raise BadInputError(f"{path}: {explain(error)}") from None
    return settings


def overlaid(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Sections are merged, and checks are added. Any other value is replaced."""
    merged = dict(values)
    for name, value in changes.items():
        if isinstance(value, dict) and isinstance(values.get(name), dict):
            merged[name] = overlaid(values[name], value)
        elif name == "checks" and isinstance(value, list):
            merged[name] = [*values.get(name, []), *value]
        else:
            merged[name] = value
    return merged
