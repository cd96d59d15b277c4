"""The optional dependencies, and how to install one that is missing."""

from importlib.util import find_spec

from slowwave.model.errors import MissingExtraError

# For each extra, the modules that it brings and what needs them.
EXTRAS = {
    "semantic": (["onnxruntime", "tokenizers"], "Search by meaning"),
    "explore": (["playwright"], "Exploring an application"),
    "dask": (["prefect_dask"], "Sleeping on a cluster"),
    "s3": (["boto3"], "Keeping spaces in a bucket"),
}


def missing_extra(extra: str) -> str | None:
    """What to tell the user, unless it is installed."""
    installed = [name for name, (modules, _) in EXTRAS.items() if all(map(find_spec, modules))]
    if extra in installed:
        return None
    # uv removes the extras that a command does not name.
    wanted = ",".join(sorted([*installed, extra]))
    return f'{EXTRAS[extra][1]} needs the "{extra}" extra. In a clone of slowwave, run: uv tool install ".[{wanted}]"'


def require_extra(extra: str) -> None:
    if advice := missing_extra(extra):
        raise MissingExtraError(advice)
