"""The stored embeddings: rows appended to one file, and a small record of how many of them count."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slowwave.recall.index import reaches
from slowwave.recall.semantic import graph
from slowwave.recall.semantic.files import ModelError
from slowwave.recall.semantic.local import Vectors
from slowwave.warehouse.files import write_text
from slowwave.warehouse.space import Space

Key = tuple[int, int, int]  # an item's ref, and where the passage starts and ends
SCANNED = 20_000  # so many rows are read in full about as fast as a graph is searched
_SAMPLE = 1000  # rows of the graph that show how near an ordinary passage is


class Compared(NamedTuple):
    keys: NDArray[np.int64]
    cosines: Vectors
    usual: Vectors  # the cosines of all rows, or of a fair sample


@dataclass
class State:
    model: str
    size: int = 0  # of a vector
    rows: int = 0
    in_graph: int = 0  # so many of the first rows
    graph_bytes: int = 0
    last: list[tuple[int, str]] = field(default_factory=lambda: [(0, ""), (0, "")])  # as in the index's mark


class VectorFile:
    """Rows of another model, or of a damaged file, count as none, so the next cycle makes them again."""

    def __init__(self, space: Space, model: str):
        self._rows, self._record = space.index / "vectors.bin", space.index / "vectors.json"
        self._graph = space.index / "vectors.usearch"
        try:
            self.state = State(**json.loads(self._record.read_bytes()))
            whole = self._rows.stat().st_size >= self.state.rows * self._row.itemsize
            usable = whole and self.state.model == model and reaches(space, self.state.last)
        except (OSError, ValueError, TypeError):
            usable = False
        if not usable:
            self.state = State(model)
        if not self._graph.exists() or self._graph.stat().st_size != self.state.graph_bytes:
            self.state.in_graph = 0

    @property
    def _row(self) -> np.dtype[Any]:
        # A byte for each dimension loses next to nothing, and a million passages take 400 MB rather than 1.5 GB.
        return np.dtype([("key", "<i8", 3), ("scale", "<f4"), ("vector", "i1", self.state.size)])

    def append(self, keys: list[Key], vectors: Vectors | None, last: list[tuple[int, str]]) -> None:
        """What a kill leaves after the counted rows is overwritten."""
        self._rows.parent.mkdir(parents=True, exist_ok=True)
        if not self.state.rows:
            self._record.unlink(missing_ok=True)
        with self._rows.open("ab") as file:
            file.truncate(self.state.rows * self._row.itemsize)
            if vectors is not None:
                self._check(vectors.shape[1])
                self.state.size = vectors.shape[1]
                rows = np.zeros(len(keys), self._row)
                rows["key"], rows["scale"] = keys, np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
                rows["vector"] = graph.as_bytes(vectors)
                file.write(rows.tobytes())
                file.flush()
                os.fsync(file.fileno())
        self.state.rows, self.state.last = self.state.rows + len(keys), last
        write_text(self._record, json.dumps(asdict(self.state)))

    def extend_graph(self) -> None:
        """Once there are too many rows outside it to read for each query."""
        state = self.state
        if state.rows - state.in_graph > SCANNED:
            chunks = (self._mapped()[at : at + SCANNED]["vector"] for at in range(state.in_graph, state.rows, SCANNED))
            state.graph_bytes, state.in_graph = (
                graph.extend(self._graph, state.in_graph, state.size, chunks),
                state.rows,
            )
            write_text(self._record, json.dumps(asdict(state)))

    def compare(self, query: Vectors, nearest: int) -> Compared:
        """The cosine of the query with the graph's nearest rows, and with every row outside the graph."""
        self._check(len(query))
        rows, in_graph = self._mapped(), self.state.in_graph
        parts = [_cosines(rows[at : at + SCANNED], query) for at in range(in_graph, len(rows), SCANNED)]
        if in_graph:
            parts.append(_cosines(rows[graph.nearest_rows(self._graph, query, nearest)], query))
        keys, cosines = np.concatenate([keys for keys, _ in parts]), np.concatenate([cosines for _, cosines in parts])
        usual = _cosines(rows[:: max(1, len(rows) // _SAMPLE)], query)[1] if in_graph else cosines
        return Compared(keys, cosines, usual)

    def _mapped(self) -> NDArray[Any]:
        return np.memmap(self._rows, self._row, "r", shape=self.state.rows)

    def _check(self, size: int) -> None:
        if self.state.rows and size != self.state.size:
            raise ModelError(
                f"the model gives vectors of {size} numbers, and those stored have {self.state.size}; "
                f"delete {self._record} to embed anew"
            )


def _cosines(rows: NDArray[Any], query: Vectors) -> tuple[NDArray[np.int64], Vectors]:
    """With their keys, for the rows that the model could read."""
    read = rows["scale"] > 1e-9
    return rows["key"][read], (rows["vector"].astype(np.float32) @ query * rows["scale"])[read]
