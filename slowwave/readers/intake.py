"""Takes files, folders and events into the inbox, and accounts for each."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Unpack, cast

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import to_json
from slowwave.readers.options import ReadOptions
from slowwave.readers.report import IngestReport
from slowwave.session import Session
from slowwave.warehouse import ledger_file
from slowwave.warehouse.principals import authenticate

__all__ = ["IngestReport", "Input", "take_in"]

# A path, "-" for standard input, an event or a message, or a list of those.
Input = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]


def take_in(
    session: Session,
    inputs: Iterable[Input],
    *,
    remember: bool = False,
    renew: bool = False,
    **options: Unpack[ReadOptions],
) -> IngestReport:
    """With `remember`, the files and folders become sources, which later cycles read again.

    A path that is a source is read with its own options too, unless `renew` replaces them.
    """
    from slowwave.readers.sources import options_of, remember_source
    from slowwave.readers.visit import Visit

    inputs, options = list(inputs), checked(options)
    caller = session.caller if options.get("space_by") and not remember else require_writer(session)
    for given in inputs:  # a misspelt path stops us before anything is taken in
        for each in given if isinstance(given, list | tuple) else [given]:
            if isinstance(each, str | os.PathLike) and each != "-":
                existing(each)
    report, visits = IngestReport(), dict[str, Visit]()
    with ExitStack() as stack:
        for batch in _batches(inputs):
            path = existing(batch) if isinstance(batch, str | os.PathLike) and batch != "-" else None
            # A source that is named again keeps its options, or one customer's words would reach another's space.
            how = options_of(session.space, path) | options if path and not renew else options
            if (key := to_json(how)) not in visits:
                visit = Visit(session.space, partial(authenticate, token=session.token), how, session.progress)
                visits[key] = stack.enter_context(closing(visit))
            if path and (path.is_dir() or path.is_file()):
                if remember:
                    remember_source(session.space, path, caller, how)
                visits[key].path(path)
            elif isinstance(batch, str | os.PathLike):
                visits[key].stream(path)
            else:
                visits[key].records(batch)
        for visit in visits.values():
            report.absorb(visit.finish())
    if remember:
        ledger_file.keep_spare(session.space)
    return report


def require_writer(session: Session) -> Caller:
    caller = session.caller
    return caller if caller.can("record_outcome") else session.require("observe")


def existing(given: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's own raises for an unknown user)
    if not os.fspath(given) or not os.path.exists(path):  # noqa: PTH110 (and this for a name that is too long)
        raise BadInputError(f"{str(given)[:200]} does not exist. To store a sentence, use remember.")
    return path.resolve() if path.is_dir() or path.is_file() else path


def checked(options: ReadOptions) -> ReadOptions:
    """Only the options that are set, each in its one spelling."""
    from slowwave.readers.detection import known_format
    from slowwave.text.decoding import known_encoding

    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise BadInputError(f"{', '.join(unknown)} is no option. Use: {', '.join(ReadOptions.__annotations__)}.")
    given: dict[str, Any] = {k: v for k, v in options.items() if v or (k == "day_first" and v is False)}
    for name, spelt in (("format", known_format), ("encoding", known_encoding)):
        if name in given:
            given[name] = spelt(given[name])
    if "context" in given:
        given["context"] = [given["context"]] if isinstance(given["context"], str) else sorted(given["context"])
    return cast(ReadOptions, given)


def _batches(inputs: Iterable[Any]) -> Iterator[str | os.PathLike[str] | Iterable[Any]]:
    """Paths one by one. Records that stand together are one batch, since they may be one conversation."""

    def shape(given: object) -> str:
        if isinstance(given, str | os.PathLike):
            return "path"
        single = isinstance(given, Mapping | bytes) or hasattr(given, "model_dump") or not isinstance(given, Iterable)
        return "record" if single else "list"

    for kind, group in groupby(inputs, shape):
        if kind == "record":
            yield group
        else:
            for given in group:
                yield from [given] if kind == "path" else _batches(given)
