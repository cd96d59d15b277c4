"""What holds for every interpretation of an application."""

from slowwave.expectations.check import Check, faultless, filled, none_of, one_of
from slowwave.model.kinds import kinds
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_DERIVED = tuple(name for name, kind in kinds().items() if name.startswith("app_") and kind.derived)
_UNSEEN = "it explains the application without citing anything that was seen there"
_SAMPLED = "it rests on sampled business records, which are kept apart from what is learned"
_MENUS_ALONE = "the domain rests on menu labels alone, with no page to bear it out"
_OBSERVED = tuple(name for name, kind in kinds().items() if name.startswith("app_") and not kind.derived)
_TYPES = ("domain", "object", "field", "state", "rule", "flow")


def _cited_kinds(snapshot: Snapshot, rows: list[Row]) -> list[set[str]]:
    inputs = [[*row["needs_all"], *row["needs_any"]] for row in rows]
    found = snapshot.fetch({id for ids in inputs for id in ids}, any_time=True)
    return [{found[id].kind for id in ids if id in found} for ids in inputs]


def _without_evidence(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [None if cited - set(_DERIVED) else _UNSEEN for cited in _cited_kinds(snapshot, rows)]


def _from_samples(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [_SAMPLED if "app_sample" in kinds else None for kinds in _cited_kinds(snapshot, rows)]


def _from_menus_alone(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [
        _MENUS_ALONE if row["body"].get("type") == "domain" and "app_page" not in kinds else None
        for row, kinds in zip(rows, _cited_kinds(snapshot, rows), strict=True)
    ]


CHECKS = [
    Check("interpretations_cite_evidence", "derived", _UNSEEN, [faultless(_without_evidence)], _DERIVED),
    Check("business_rows_stay_apart", "derived", _SAMPLED, [faultless(_from_samples)], _DERIVED),
    Check("domains_rest_on_pages", "derived", _MENUS_ALONE, [faultless(_from_menus_alone)], ("app_concept",)),
    Check(
        "app_concepts_have_a_type",
        "derived",
        f"its type is not one of {', '.join(_TYPES)}",
        [one_of("body->>'type'", _TYPES)],
        ("app_concept",),
    ),
    Check(
        "citations_take_a_stance",
        "derived",
        "the citation does not say whether it supports or opposes the concept",
        [one_of("body->>'stance'", ("supports", "opposes"))],
        ("app_citation",),
    ),
    Check(
        "links_say_what_they_mean",
        "derived",
        "the link does not say which page or control it ties to which concept, and how",
        [filled("body->>'subject'", "body->>'relation'", "body->>'concept'")],
        ("app_citation",),
    ),
    Check(
        "app_authority_is_never_derived",
        "derived",
        "a cycle made an observation, confirmation or approval, which only the explorer or a person may record",
        [none_of("kind", _OBSERVED)],
        _OBSERVED,
    ),
]
