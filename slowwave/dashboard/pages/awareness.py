"""How far each teacher is trusted, the agent's record in each project, and its story in phases."""

from functools import partial

from slowwave.awareness.body import Body
from slowwave.awareness.story import tell
from slowwave.awareness.track_record import TrackRecord, track_records
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.archive import tombstoned
from slowwave.text.citations import Statement, cited, prose
from slowwave.warehouse.listings import narrowed
from slowwave.warehouse.snapshot import Snapshot

_KINDS = ("teacher_call", "assessment", "outcome", "experience")
_TEACHERS = """
    SELECT t.*, coalesce(topics, []) AS topics FROM teachers t LEFT JOIN (
        SELECT teacher AS name, list({'topic': topic, 'trust': trust} ORDER BY trust DESC, topic) AS topics
        FROM teacher_trust GROUP BY teacher
    ) USING (name) ORDER BY trust DESC, name"""


def read(visit: Visit) -> Context:
    with narrowed(visit.snapshot, kind=_KINDS) as views:
        teachers = views.sql(_TEACHERS) if views.exists(kind="teacher_call") else []
        story = tell(views, Body())
    abilities = [*story.strengths, *story.limits, *story.undecided]
    return {
        "teachers": visit.listed("teachers", 20, teachers),
        "uncalled": sorted(visit.session.settings.teachers.keys() - {teacher["name"] for teacher in teachers}),
        "records": visit.listed("projects", 5, list(track_records(visit.snapshot))),
        "lines_of": partial(_lines_of, visit.snapshot),
        "all_phases": story.phases,
        "phases": visit.listed("phases", 6, story.phases[::-1]),
        "withheld": tombstoned(visit.snapshot, (episode.id for phase in story.phases for episode in phase.episodes)),
        "abilities": visit.listed("task families", 15, abilities),
    }


def _lines_of(snapshot: Snapshot, record: TrackRecord) -> list[Statement]:
    """As `self` prints them, less the project's own line. One that cites nothing is a heading."""
    _, *lines = filter(None, record.lines())
    found = [Statement(prose(line).strip(), tuple(cited(line)[-1:])) for line in lines]
    withheld = tombstoned(snapshot, (id for line in found for id in line.sources))
    return [line for line in found if not any(id in withheld for id in line.sources)]
