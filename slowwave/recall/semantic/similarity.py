"""Adds closeness in meaning to a search by words. If a model fails, the search goes on without it, and says so."""

import math

import numpy as np

from slowwave.model.extras import missing_extra
from slowwave.model.settings import Settings
from slowwave.recall.entries import text_of
from slowwave.recall.hits import items_at
from slowwave.recall.question import MOST_CHARACTERS, Question
from slowwave.recall.ranker import Closeness, Nearness, Ranked
from slowwave.recall.semantic.embedder import Embedder
from slowwave.recall.semantic.files import ModelError
from slowwave.recall.semantic.local import local_model
from slowwave.recall.semantic.vectors import VectorFile
from slowwave.warehouse.snapshot import Snapshot

# Cosines differ in scale between models, so a passage scores by how many deviations it stands out beyond the first.
PER_DEVIATION, ORDINARY = 0.16, 1.0
FEW, ALIKE = 50, 0.2  # so few passages have no deviation to speak of; a related one then gets at least this
NEAREST = 1000
RERANKED = 20
PER_LOG_ODDS = 0.05


class Meaning:
    def __init__(self, snapshot: Snapshot, settings: Settings):
        self._snapshot, self._settings = snapshot, settings
        self.warnings: list[str] = []

    def nearness(self, question: Question) -> Nearness | None:
        embedder = Embedder(self._snapshot, self._settings)
        file = VectorFile(self._snapshot.space, embedder.name)
        try:
            if not file.state.rows:
                advice = None if self._settings.semantic.teacher else missing_extra("semantic")
                raise ModelError(advice or "nothing is embedded yet; run: slowwave sleep")
            query = embedder.query(question.subject[:MOST_CHARACTERS])
            keys, cosines, usual = file.compare(query, NEAREST)
        except (ModelError, OSError) as error:
            self.warnings.append(f"Searched by words only: {error}")
            return None
        if not query.any() or not len(cosines):
            return None
        likeness = cosines / self._settings.semantic.similarity
        scores = PER_DEVIATION * ((cosines - usual.mean()) / max(float(usual.std()), 1e-6) - ORDINARY)
        if len(cosines) < FEW:
            scores = np.where(likeness >= 1, np.maximum(scores, ALIKE * likeness), scores)
        rows = np.flatnonzero(scores > 0)
        found: dict[int, Closeness] = {}
        for row in rows[np.argsort(-scores[rows], kind="stable")[:NEAREST]]:
            ref, start, end = keys[row].tolist()
            found.setdefault(ref, Closeness(float(scores[row]), start, end, float(likeness[row])))
        return Nearness(found, [seq for seq, _ in file.state.last])

    def reranked(self, query: str, ranked: list[Ranked]) -> list[Ranked]:
        if not (name := self._settings.semantic.reranker) or len(ranked) < 2:
            return ranked
        items = items_at(self._snapshot, (each.entry.ref for each in ranked[:RERANKED]))
        best = [each for each in ranked[:RERANKED] if each.entry.ref in items]
        texts = [f"{entry.actor}: {text_of(items[entry.ref])[entry.start : entry.end]}" for _, entry, _ in best]
        try:
            odds = local_model(name, self._snapshot.space.home).judge(query[:MOST_CHARACTERS], texts)
        except ModelError as error:
            self.warnings.append(f"Not reranked: {error}")
            return ranked
        # None is marked down, so they all stay ahead of those that were not read.
        factors = (math.exp(PER_LOG_ODDS * (each - min(odds))) for each in odds)
        best = [each._replace(score=each.score * factor) for each, factor in zip(best, factors, strict=True)]
        return [*sorted(best, key=lambda each: -each.score), *ranked[RERANKED:]]
