"""What holds for every stored digest, essential and lesson, whoever wrote it."""

from slowwave.distill.grounds import faults
from slowwave.expectations.check import Check, between, faultless, filled, not_after
from slowwave.model.errors import BadInputError
from slowwave.model.kinds.distill import JudgedLine, Summary
from slowwave.model.periods import parse_period
from slowwave.text.citations import cited
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_FAULTS_SHOWN = 12


def _ungrounded(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [_faults_of(snapshot, row) for row in rows]


def _faults_of(snapshot: Snapshot, row: Row) -> str | None:
    try:
        period = parse_period(row["key"] or "")
    except BadInputError as error:
        return str(error)
    # An empty version says that nothing of its period stands any more.
    if not row["text"] and row["body"].get("method") == "extractive":
        return None
    ids, zone = cited(row["text"]), snapshot.policy.zone
    body, sources = Summary.over(row["body"]), snapshot.fetch(ids, any_time=True)
    found = list(faults(row["text"], period, sources, zone, body.countable, worded=body.method == "judged"))
    said = [f"line {number} {fault}" for number, fault in found[:_FAULTS_SHOWN]]
    if len(found) > len(said):
        said.append(f"and {len(found) - len(said):,} more lines")
    said += [f'it cites "{id}" without naming it as an input' for id in ids if id not in row["needs_all"]][:1]
    return "\n".join(said) or None


def _found_faulty(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [JudgedLine.over(row["body"]).fault for row in rows]


CHECKS = [
    Check(
        "judged_lines_are_supported",
        "derived",
        "the judge's line is not supported by its sources, or decides something that this judge may not",
        [faultless(_found_faulty)],
        ("judged_line",),
    ),
    Check(
        "summaries_agree_with_their_sources",
        "derived",
        "the summary says something that the messages which it cites do not",
        [faultless(_ungrounded)],
        ("digest",),
    ),
    Check(
        "summaries_cover_a_finished_period",
        "derived",
        "its period has not ended, or it does not say what it covers",
        [
            not_after("try_cast(body->>'$.covers.until' AS TIMESTAMPTZ)", "clock()"),
            filled("body->>'$.covers.last_event'"),
        ],
        ("digest",),
    ),
    Check(
        "lessons_have_roots_and_a_reason",
        "derived",
        "the lesson does not say where it was seen, how much it weighs, or why it was nominated",
        # A version with no text says that the lesson no longer stands.
        [
            between("if(text = '', 1, len(needs_all))", 1, 1),
            between("if(text = '', 1, (body->>'roots')::INTEGER)", least=1),
            between("if(text = '', 0, (body->>'weight')::DOUBLE)", least=-100),
            between("if(text = '', 1, json_array_length(body, 'reasons'))", least=1),
        ],
        ("lesson",),
    ),
]
