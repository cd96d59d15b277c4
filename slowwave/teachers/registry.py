"""Makes teachers from the settings."""

from pathlib import Path

from slowwave.model.access import CYCLE, Caller
from slowwave.model.errors import BadInputError
from slowwave.model.settings import Settings
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.teachers.teacher import Budget, Teacher
from slowwave.teachers.tool import Tool
from slowwave.teachers.variables import environment
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


def chat_teacher(
    snapshot: Snapshot,
    settings: Settings,
    name: str | None,
    *,
    max_tokens: int | None = None,
    purpose: str = "cycle",
    caller: Caller = CYCLE,
) -> Teacher | None:
    """The named model, or None if none is named or the policy switches teachers off.

    Its budget lasts as long as the object. `purpose` labels its calls in the log.
    """
    if name is None or not snapshot.policy.enabled.teachers:
        return None
    teacher = open_teacher(snapshot.space, settings, name)
    if teacher.kind in ("speech", "search", "documents"):
        raise BadInputError(f'Teacher "{name}" is of the kind {teacher.kind}, and this work needs a model.')
    teacher.purpose, teacher.caller = purpose, caller
    if max_tokens is not None:
        teacher.budget.tokens = max_tokens
    return teacher


def open_teacher(space: Space, settings: Settings, name: str) -> Teacher:
    if (own := settings.teachers.get(name)) is None:
        known = f" It has: {', '.join(settings.teachers)}." if settings.teachers else ""
        raise BadInputError(f"{space.home / 'slowwave.toml'} has no [teachers.{name}] section.{known}")
    return Teacher(name, _tool(name, own, space.home), own, space, Budget(own.max_tokens, own.max_calls))


def _tool(name: str, settings: TeacherSettings, home: Path) -> Tool:
    from slowwave.teachers import lookups

    if settings.kind == "search":
        return lookups.Search(name, settings)
    if settings.kind == "documents":
        return lookups.Documents(name, home / Path(settings.path or "").expanduser())
    if settings.kind == "python":
        return lookups.Function(name, settings.function or "")
    if settings.api == "command":
        from slowwave.teachers.program import Program

        return Program(name, settings, home)
    from slowwave.teachers.models import Anthropic, OpenAI

    return (Anthropic if settings.api == "anthropic" else OpenAI)(name, settings, environment(home))
