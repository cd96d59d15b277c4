"""What the awareness core stores: nothing of its own is evidence, and a teacher speaks under its own name."""

from slowwave.awareness.briefed_answers import CITED
from slowwave.expectations.check import Check, between, faultless, filled, one_of
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def _uncited_episodes(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    uncited = ({episode["id"] for episode in row["body"]["episodes"]}.difference(row["needs_any"]) for row in rows)
    return [f'it tells of the episode "{min(ids)}" without citing it' if ids else None for ids in uncited]


def _strange_citations(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    def fault(row: Row) -> str | None:
        cited = set(CITED.findall(row["body"]["answer"]))
        return (
            None
            if cited and cited <= set(row["needs_all"])
            else "the answer cites nothing, or cites an item that is not among its sources"
        )

    return [fault(row) if row["body"].get("briefed") else None for row in rows]


CHECKS = [
    Check(
        "answers_from_memory_cite_it",
        "events",
        "a teacher's answer from memory cites nothing, or cites an item that is not among its sources",
        [faultless(_strange_citations)],
        ("answer",),
    ),
    Check(
        "frames_are_not_evidence",
        "events",
        "slowwave's own record of a moment or of a teacher's call could be mistaken for something that was said",
        [one_of("origin", ["system"]), between("length(text)", most=0)],
        ("frame", "teacher_call", "assessment"),
    ),
    Check(
        "teachers_speak_as_themselves",
        "events",
        "a teacher's answer is attributed to someone other than that teacher",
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
        "the surprise does not name the event that caused it, or its size is not between 0 and 1",
        [filled("target"), between("body->>'error'", 0, 1)],
        ("surprise",),
    ),
    Check(
        "the_world_model_names_its_inputs",
        "derived",
        "the model of the tools does not cite the experiences that it was learned from",
        [between("len(needs_any)", least=1), one_of("origin", ["system"])],
        ("world_model",),
    ),
    Check(
        "the_story_cites_its_episodes",
        "derived",
        "the agent's story tells of an episode without citing it",
        [faultless(_uncited_episodes)],
        ("self",),
    ),
]
