"""Reads the files that a user writes for the explorer: profiles, cases and contracts."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from slowwave.model.errors import BadInputError
from slowwave.model.report import explain
from slowwave.text.decoding import decoded

Given = str | os.PathLike[str] | Mapping[str, Any]
M = TypeVar("M", bound=BaseModel)


def read_text(given: str | os.PathLike[str]) -> str:
    path = Path(given).expanduser()
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        text = decoded(data)
    except BadInputError:
        raise BadInputError(f"{path} is not a text file. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load(model: type[M], given: Given) -> M:
    """From a TOML or JSON file, or from a mapping."""
    name = f"The {model.__name__.lower()}" if isinstance(given, Mapping) else os.fspath(given)
    try:
        if isinstance(given, Mapping):
            return model.model_validate(given)
        text = read_text(given)
        return model.model_validate(json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text))
    except ValidationError as error:
        raise BadInputError(f"{name}: {explain(error)}") from None
    except ValueError as error:
        raise BadInputError(f"{name} is neither valid TOML nor valid JSON: {error}") from None
