"""One face for a local model and a teacher."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from slowwave.model.errors import SlowwaveError
from slowwave.model.item import fingerprint
from slowwave.model.settings import Settings
from slowwave.recall.semantic.files import ModelError
from slowwave.recall.semantic.local import Vectors, local_model
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.teachers import Teacher


class Embedder:
    """Raises ModelError, whose message never quotes memory."""

    def __init__(self, snapshot: Snapshot, settings: Settings, *, download: bool = False):
        self._snapshot, self._settings, self._download = snapshot, settings, download
        self._teacher: Teacher | None = None  # kept, so that its budget holds for the whole cycle
        own = settings.semantic
        teacher = settings.teachers.get(own.teacher or "")
        # Vectors of different models do not compare, so each is kept under its model's name.
        self.name = fingerprint(
            (teacher.base_url, teacher.model) if teacher else (own.model, own.revision), own.passage_prefix
        )

    def passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._settings.semantic.passage_prefix + text for text in texts])

    def query(self, text: str) -> Vectors:
        return self._embed([self._settings.semantic.query_prefix + text]).ravel()

    def _embed(self, texts: Sequence[str]) -> Vectors:
        """Each has length 1, or 0 if the model cannot read the text."""
        own = self._settings.semantic
        if own.teacher:
            vectors = self._ask(own.teacher, texts)
        else:
            model = local_model(own.model, self._snapshot.space.home, download=self._download, revision=own.revision)
            vectors = model.embed(texts)
        vectors = np.nan_to_num(vectors, nan=0, posinf=0, neginf=0)
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12), np.float32)

    def _ask(self, name: str, texts: Sequence[str]) -> Vectors:
        from slowwave.teachers import TeacherError, open_teacher

        if not self._snapshot.policy.enabled.teachers:
            raise ModelError("the policy switches teachers off")
        try:
            if self._teacher is None:
                self._teacher = open_teacher(self._snapshot.space, self._settings, name)
                self._teacher.purpose = "embedding"
            return np.array(self._teacher.embed(texts), np.float32)
        except TeacherError as error:
            raise ModelError(f'teacher "{name}" gave no embeddings ({error.status})') from None
        except SlowwaveError as error:
            raise ModelError(str(error)) from None
