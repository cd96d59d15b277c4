"""Lists the public surface, a line a name. Run it to add what is new to surface.txt; it never removes a line."""

import inspect
import pkgutil
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import get_args

import typer
import yaml
from pydantic import BaseModel

import slowwave
from slowwave.cli.app import app
from slowwave.mcp.tools import TOOLS
from slowwave.model.policy import Policy
from slowwave.model.report import Record
from slowwave.model.settings import Settings
from slowwave.warehouse.catalog import catalog

LISTED = Path(__file__).with_name("surface.txt")


def signature(function):
    """Each argument by name, with its place if it can be given by place."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "session", "memory")]
    for place, parameter in enumerate(given):
        by_place = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        yield f"{parameter.name}@{place}" if by_place else parameter.name


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from models_in(inner)


def fields(model, prefix="", within=()):
    model.model_rebuild()
    for name, field in (model.model_fields | model.model_computed_fields).items():
        yield prefix + name
        for inner in models_in(getattr(field, "annotation", None)):
            if inner not in (model, *within):
                yield from fields(inner, f"{prefix}{name}.", (model, *within))


@cache
def reports():
    for module in pkgutil.walk_packages(slowwave.__path__, "slowwave."):
        import_module(module.name)
    found = [Record]
    for model in found:
        found += model.__subclasses__()
    return {model.__name__: model for model in found}


def returned_fields(function):
    returned = function.__annotations__.get("return")
    if isinstance(returned, str):  # a model that is imported only when the method runs
        returned = reports().get(returned)
    return [name for model in models_in(returned) for name in fields(model)]


def python():
    for name in slowwave.__all__:
        yield f"python {name}", []
        if inspect.isclass(value := getattr(slowwave, name)):
            for member, function in vars(value).items():
                if inspect.isfunction(function) and (member == "__init__" or not member.startswith("_")):
                    yield f"python {name}.{member}", signature(function)
                    if returned := returned_fields(function):
                        yield f"returns {name}.{member}", returned


def commands(command, path="slowwave"):
    yield f"command {path}", [name for parameter in command.params for name in parameter.opts if name.startswith("-")]
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def views():
    with tempfile.TemporaryDirectory() as home:
        public = [name for name, relation in catalog().items() if relation.kind == "view"]
        for name in [*public, "gate_results", "quarantine"]:
            yield f"view {name}", slowwave.Memory(home).sql(f"FROM {name} LIMIT 0").columns


def flows():
    from prefect.utilities.importtools import import_object

    deployed = yaml.safe_load((Path(__file__).parents[2] / "deployments" / "prefect.yaml").read_text())
    for deployment in deployed["deployments"]:
        yield f"flow {deployment['entrypoint']}", signature(import_object(deployment["entrypoint"]).fn)


def present():
    found = [*python(), *commands(typer.main.get_command(app)), *views(), *flows()]
    found += [(f"tool {tool.name}", [name.split("@")[0] for name in signature(tool.function)]) for tool in TOOLS]
    for title, model in (("settings", Settings), ("policy", Policy)):
        names = list(fields(model))
        found += [
            (f"{title} {top}", [n.partition(".")[2] for n in names if n.startswith(f"{top}.")])
            for top in model.model_fields
        ]
    return {name: set(members) for name, members in found}


def listed():
    lines = [line.partition(":") for line in LISTED.read_text().splitlines()] if LISTED.exists() else []
    return {name: set(members.split()) for name, _, members in lines}


def lacking(wanted, held):
    return {
        name: members - held.get(name, set())
        for name, members in wanted.items()
        if name not in held or members - held[name]
    }


if __name__ == "__main__":
    before, after = listed(), present()
    joined = {name: before.get(name, set()) | after.get(name, set()) for name in sorted(before | after)}
    LISTED.write_text(
        "".join(f"{name}: {' '.join(sorted(members))}".rstrip() + "\n" for name, members in joined.items())
    )
