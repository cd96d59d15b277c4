"""The stored embeddings: rows appended to one file, and a small record of how many of them count."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slowwave.recall.index import reaches
from slowwave.recall.semantic.local import ModelError, Vectors
from slowwave.warehouse.files import write_text
from slowwave.warehouse.space import Space

Key = tuple[int, int, int]  # an item's ref, and where the passage starts and ends
_ROWS_AT_ONCE = 20_000


@dataclass
class State:
    model: str
    size: int = 0  # of a vector
    rows: int = 0
    last: list[tuple[int, str]] = field(default_factory=lambda: [(0, ""), (0, "")])  # as in the index's mark


class VectorFile:
    """Rows of another model, or of a damaged file, count as none, so the next cycle makes them again."""

    def __init__(self, space: Space, model: str):
        self._rows, self._record = space.index / "vectors.bin", space.index / "vectors.json"
        try:
            self.state = State(**json.loads(self._record.read_bytes()))
            whole = self._rows.stat().st_size >= self.state.rows * self._row.itemsize
            usable = whole and self.state.model == model and reaches(space, self.state.last)
        except (OSError, ValueError, TypeError):
            usable = False
        if not usable:
            self.state = State(model)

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
                rows["vector"] = np.round(vectors / rows["scale"][:, None])
                file.write(rows.tobytes())
                file.flush()
                os.fsync(file.fileno())
        self.state.rows, self.state.last = self.state.rows + len(keys), last
        write_text(self._record, json.dumps(asdict(self.state)))

    def compare(self, query: Vectors) -> tuple[NDArray[np.int64], Vectors]:
        """The key of each row that a model could read, and its cosine with the query."""
        self._check(len(query))
        keys, cosines = [np.empty((0, 3), np.int64)], [np.empty(0, np.float32)]
        for rows in self._chunks():
            read = rows["scale"] > 1e-9
            keys.append(rows["key"][read])
            cosines.append((rows["vector"].astype(np.float32) @ query * rows["scale"])[read])
        return np.concatenate(keys), np.concatenate(cosines)

    def _chunks(self) -> Iterator[NDArray[Any]]:
        with self._rows.open("rb") as file:
            for start in range(0, self.state.rows, _ROWS_AT_ONCE):
                yield np.fromfile(file, self._row, min(_ROWS_AT_ONCE, self.state.rows - start))

    def _check(self, size: int) -> None:
        if self.state.rows and size != self.state.size:
            raise ModelError(
                f"the model gives vectors of {size} numbers, and those stored have {self.state.size}; "
                f"delete {self._record} to embed anew"
            )
