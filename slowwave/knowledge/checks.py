"""What is extracted must be in the evidence, in the speaker's name, and claim no authority that the speaker lacks."""

from collections.abc import Callable

from slowwave.expectations.check import Check, Inspect, between, faultless, filled, one_of
from slowwave.knowledge.authority import speaks_with_authority
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Constraint
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_STATED = ("claim", "constraint", "insight", "fact")


def _against_source(fault: Callable[[Snapshot, Row, Item | None], str | None]) -> Inspect:
    def inspect(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
        cited = [row["needs_all"][0] if len(row["needs_all"]) == 1 else "" for row in rows]
        sources = snapshot.fetch(set(cited))
        return [fault(snapshot, row, sources.get(id)) for row, id in zip(rows, cited, strict=True)]

    return inspect


def _misquoted(snapshot: Snapshot, row: Row, source: Item | None) -> str | None:
    if "quote" not in row["body"]:
        return "a teacher proposed it without a quotation" if row["origin"] == "teacher" else None
    if not source or not row["body"]["quote"] or row["body"]["quote"] not in source.text:
        return "its quotation is not in the evidence that it cites"
    stated = row["body"].get("value", "") if row["kind"] == "claim" else row["text"]
    # A value may be put in the plural, a fact is reworded, and a claim that only ends another names that one's value.
    reworded = row["kind"] == "fact" or Constraint.over(row["body"]).supported
    if stated.removesuffix("s") not in row["body"]["quote"] and not reworded and not row["needs_any"]:
        return "what it states is not in its quotation"
    if row["actor"] != source.actor or source.origin not in ("person", "agent"):
        return "it attributes the quoted words to someone who did not say them"
    return None


def _unauthorised(snapshot: Snapshot, row: Row, source: Item | None) -> str | None:
    checked = row["origin"] != "teacher" or Constraint.over(row["body"]).supported
    allowed = source and checked and speaks_with_authority(source, snapshot.policy.beliefs.owners)
    return None if allowed or not row["trusted"] else "only the owner or a maintainer can set a standing rule"


CHECKS = [
    Check(
        "quotations_are_in_the_evidence",
        "derived",
        "the words that it quotes are not in the message that it cites, or someone else said them",
        [faultless(_against_source(_misquoted))],
        _STATED,
    ),
    Check(
        "constraints_have_authority",
        "derived",
        "the rule comes from someone who may not set standing rules",
        [faultless(_against_source(_unauthorised))],
        ("constraint",),
    ),
    Check(
        "claims_are_whole",
        "derived",
        "the claim does not say who made it, whom it is about, or what it affirms or denies",
        [
            filled("actor", "key", "body->>'subject'", "body->>'predicate'", "body->>'value'"),
            one_of("body->>'stance'", ("support", "reject")),
        ],
        ("claim",),
    ),
    Check(
        "merges_name_their_evidence",
        "derived",
        "two names were merged without citing the two claims that give them the same identifier",
        [between("len(needs_all)", 2, 2)],
        ("merge",),
    ),
]
