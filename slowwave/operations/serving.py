"""Where a home's `slowwave serve` is listening. Reading it needs no Prefect."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from slowwave.warehouse.locks import held, is_held

_LOCK, _NOTE = "prefect/serve.lock", "prefect/serve.url"


@contextmanager
def announced(home: Path, api: str) -> Iterator[None]:
    """Only a home's first server is announced."""
    if is_held(home / _LOCK):
        yield
        return
    with held(home / _LOCK):
        (home / _NOTE).write_text(api, encoding="utf-8")
        yield


def served_api(home: Path) -> str | None:
    """The note outlives a crash, but the lock does not."""
    with suppress(OSError):
        api = (home / _NOTE).read_text(encoding="utf-8")
        if is_held(home / _LOCK):
            return api
    return None


def ui_of(api: str) -> str:
    """Prefect's current UI. The root of the server has the one that is being removed."""
    return api.removesuffix("api") + "v2/"
