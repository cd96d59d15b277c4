"""How far each teacher is trusted, and the agent's story in phases."""

from slowwave.awareness.body import Body
from slowwave.awareness.story import tell
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.archive import tombstoned
from slowwave.warehouse.listings import narrowed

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
        "all_phases": story.phases,
        "phases": visit.listed("phases", 6, story.phases[::-1]),
        "withheld": tombstoned(visit.snapshot, (episode.id for phase in story.phases for episode in phase.episodes)),
        "abilities": visit.listed("task families", 15, abilities),
    }
