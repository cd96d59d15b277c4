"""Search, by words, in every context."""

from slowwave.dashboard.quotes import quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.kinds import news, traits
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.recall.answer import Choice
from slowwave.recall.marks import marked
from slowwave.recall.search import find
from slowwave.text.stems import CHINESE, listed, words
from slowwave.text.terms import pairs

_SIZE, _MOST_PAGES = 20, 25


def read(visit: Visit) -> Context:
    snapshot, query, kind = visit.snapshot, visit.asked.get("q", "").strip(), visit.asked.get("kind")

    def first(count: int) -> list[Choice]:
        limit = min(count, _SIZE * _MOST_PAGES)
        hits = find(snapshot, query, limit=limit, kinds=[kind] if kind else ()) if query else []
        return [Choice("match", hit) for hit in hits]

    results = visit.paged("results", _SIZE, first)
    quoted = quotes(snapshot, (choice.hit.item for choice in results))
    return {
        "query": query,
        "kind": kind,
        "kinds": _tabs(),
        "results": results,
        "found": [(result, quoted[result.id]) for result in marked(snapshot, results.rows)],
        "terms": _terms(query),
    }


def _tabs() -> dict[str, str]:
    """What was said, what cycles learn from it, and what tools returned."""
    offered = [*map(traits, SPOKEN), *news(), traits("tool_call")]
    return {kind.name: kind.labels.capitalize() for kind in offered if kind.search_weight is not None}


def _terms(query: str) -> list[str]:
    """What to mark in the results."""
    telling = [word for word in words(query) if word.lower() not in listed("stop")]
    return [term for word in telling for term in ([word, *pairs(word)] if CHINESE.match(word) else [word])]
