"""A usearch graph over the first rows of the vector file, so that a query need not read them all."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def nearest_rows(path: Path, query: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    found = _viewed(path, path.stat().st_mtime_ns).search(as_bytes(query[None])[0], count)
    return np.asarray(found.keys, np.int64)


def extend(path: Path, known: int, size: int, chunks: Iterable[NDArray[np.int8]]) -> int:
    """Adds the rows that follow the `known` ones, and returns the size of the file. A reader keeps the old one."""
    from usearch.index import Index

    graph = Index(ndim=size, metric="cos", dtype="i8")
    if known:
        graph.load(path)
    for vectors in chunks:
        graph.add(np.arange(len(graph), len(graph) + len(vectors)), np.ascontiguousarray(vectors))
    graph.save(draft := path.with_suffix(".new"))
    return draft.replace(path).stat().st_size


def as_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.asarray(np.round(127 * vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)), np.int8)


@lru_cache(maxsize=4)
def _viewed(path: Path, written: int) -> Any:
    from usearch.index import Index

    return Index.restore(path, view=True, enable_key_lookups=False)
