"""What the awareness core stores: nothing of its own is evidence, and a teacher speaks under its own name."""

from slowwave.awareness.briefed_answers import CITED
from slowwave.expectations.check import Check, between, faultless, filled, one_of
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def _uncited_episodes(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    uncited = ({episode["id"] for episode in row["body"]["episodes"]}.difference(row["needs_any"]) for row in rows)
    return [f'its episode "{min(ids)}" is no input' if ids else None for ids in uncited]


def _strange_citations(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    def fault(row: Row) -> str | None:
        cited = set(CITED.findall(row["body"]["answer"]))
        return None if cited and cited <= set(row["needs_all"]) else "it does not rest on what it cites"

    return [fault(row) if row["body"].get("briefed") else None for row in rows]


CHECKS = [
    Check(
        "answers_from_memory_cite_it",
        "events",
        "a teacher's answer from memory cites nothing, or what it does not rest on",
        [faultless(_strange_citations)],
        ("answer",),
    ),
    Check(
        "frames_are_not_evidence",
        "events",
        "a frame, a teacher's call or its assessment has text, or poses as evidence",
        [one_of("origin", ["system"]), between("length(text)", most=0)],
        ("frame", "teacher_call", "assessment"),
    ),
    Check(
        "teachers_speak_as_themselves",
        "events",
        "a teacher's answer stands under another's name",
        [
            one_of(
                "if(actor = 'teacher:' || (body->>'teacher') OR origin = 'system', origin, 'another')",
                ("teacher", "system"),
            )
        ],
        ("answer",),
    ),
    Check(
        "surprises_are_shares",
        "derived",
        "it is about nothing, or its error is not between 0 and 1",
        [filled("target"), between("body->>'error'", 0, 1)],
        ("surprise",),
    ),
    Check(
        "the_world_model_names_its_inputs",
        "derived",
        "it cites no experience",
        [between("len(needs_any)", least=1), one_of("origin", ["system"])],
        ("world_model",),
    ),
    Check(
        "the_story_cites_its_episodes",
        "derived",
        "an episode is not among its inputs",
        [faultless(_uncited_episodes)],
        ("self",),
    ),
]
