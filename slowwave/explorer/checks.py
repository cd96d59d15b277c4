"""What holds for every interpretation of an application."""

from slowwave.expectations.check import Check, one_of
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_DERIVED = ("app_concept", "app_citation", "app_guide")
_TYPES = ("domain", "object", "field", "state", "rule", "flow")


def _cited_kinds(snapshot: Snapshot, rows: list[Row]) -> list[set[str]]:
    inputs = [[*row["needs_all"], *row["needs_any"]] for row in rows]
    found = snapshot.fetch({id for ids in inputs for id in ids}, any_time=True)
    return [{found[id].kind for id in ids if id in found} for ids in inputs]


def _without_evidence(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [None if kinds - set(_DERIVED) else "it cites no evidence" for kinds in _cited_kinds(snapshot, rows)]


def _from_samples(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return ["it rests on sampled rows" if "app_sample" in kinds else None for kinds in _cited_kinds(snapshot, rows)]


def _from_menus_alone(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [
        "no page bears it out" if row["body"].get("type") == "domain" and "app_page" not in kinds else None
        for row, kinds in zip(rows, _cited_kinds(snapshot, rows), strict=True)
    ]


CHECKS = [
    Check("interpretations_cite_evidence", "derived", "it cites no evidence", _without_evidence, _DERIVED),
    Check("business_rows_stay_apart", "derived", "it rests on sampled rows", _from_samples, _DERIVED),
    Check("domains_rest_on_pages", "derived", "no page bears it out", _from_menus_alone, ("app_concept",)),
    one_of("app_concepts_have_a_type", "derived", "(body->>'type')", _TYPES, ("app_concept",)),
    one_of("citations_take_a_stance", "derived", "(body->>'stance')", ("supports", "opposes"), ("app_citation",)),
    Check(
        "links_say_what_they_mean",
        "derived",
        "it lacks a subject, a relation or a concept",
        "(body->>'subject') <> '' AND (body->>'relation') <> '' AND (body->>'concept') <> ''",
        ("app_citation",),
    ),
    Check(
        "app_authority_is_never_derived",
        "derived",
        "observations, confirmations, verifications and approvals come only through the inbox",
        f"NOT starts_with(kind, 'app_') OR kind IN {_DERIVED}",
    ),
]
