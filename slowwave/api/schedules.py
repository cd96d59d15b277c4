"""`schedule install` and `schedule remove`."""

from slowwave.model.report import Report
from slowwave.model.times import parse_span
from slowwave.session import Session


class Scheduled(Report):
    installed: bool
    files: dict[str, str]
    note: str

    def __str__(self) -> str:
        return self.note


def install_schedule(
    session: Session, *, every: str | None = None, direct: bool = False, dry_run: bool = False
) -> Scheduled:
    """Sets up a systemd timer or a launchd job that runs a cycle on every space of the home."""
    from slowwave.operations import timers
    from slowwave.teachers.variables import keep_variables, variables_path

    session.require_owner("Installing a schedule")
    every = every or session.settings.schedule.every
    timer = timers.timer_for(session.space.home, parse_span(every), direct)
    files = {str(path): text for path, text in timer.files.items()}
    if dry_run:
        return Scheduled(
            installed=False, files=files, note="\n".join(f"# {path}\n{text}" for path, text in files.items())
        )
    timers.install(timer)
    note = f"A cycle now runs every {every}; a missed one runs on waking. Wrote {' and '.join(files)}"
    if kept := keep_variables(session.space.home, session.settings):
        path = variables_path(session.space.home)
        note += f"\nA timer has no shell, so {', '.join(kept)} went into {path}, which only you can read."
    return Scheduled(installed=True, files=files, note=note)


def remove_schedule(session: Session) -> Scheduled:
    """Removes the home's timer."""
    from slowwave.operations import timers
    from slowwave.teachers.variables import variables_path

    session.require_owner("Removing a schedule")
    timer = timers.timer_for(session.space.home, parse_span("1d"), direct=False)
    note = "The schedule is removed." if timers.is_installed(timer) else "No schedule was installed for this home."
    timers.remove(timer)
    variables_path(session.space.home).unlink(missing_ok=True)
    return Scheduled(installed=False, files={}, note=note)
