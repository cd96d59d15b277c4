"""`Memory`: one space, with a method for each command."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from slowwave.api import (
    applications,
    attempts,
    awareness,
    backups,
    beliefs,
    conversations,
    cycles,
    enforcement,
    erasure,
    exploration,
    exports,
    fleet,
    gate,
    governance,
    html_report,
    inspection,
    intake,
    integrity,
    playbooks,
    profiles,
    promises,
    queries,
    retention,
    retrieval,
    reviews,
    revisions,
    schedules,
    summaries,
)
from slowwave.api import backfill as backfill_api
from slowwave.api import capabilities as capabilities_api
from slowwave.api import projects as projects_api
from slowwave.api import skills as skills_api
from slowwave.api import tasks as tasks_api
from slowwave.api import watches as watches_api
from slowwave.model.report import without_zone
from slowwave.session import Session, silent
from slowwave.warehouse.space import Space

P = ParamSpec("P")
R = TypeVar("R")


def _method(function: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate["Memory", P], R]:
    @wraps(function)
    def method(memory: "Memory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        report = function(memory._session, *args, **kwargs)
        if records := list(without_zone(report)):
            timezone = memory._session.policy.timezone
            for record in records:
                record.timezone = timezone
        return report

    return method


class Memory:
    """One agent's or one user's memory. It is safe to share between threads, and to open from many processes.

    `home`, `space` and `token` default to SLOWWAVE_HOME, SLOWWAVE_SPACE and SLOWWAVE_TOKEN. With no token, the caller
    is the owner. `progress` is called with a line of text during long work.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        space: str | None = None,
        *,
        token: str | None = None,
        progress: Callable[[str], None] = silent,
    ):
        self._session = Session(Space.at(home, space), token or os.environ.get("SLOWWAVE_TOKEN"), progress)

    @classmethod
    def _of(cls, session: Session) -> "Memory":
        memory = cls.__new__(cls)
        memory._session = session
        return memory

    def __repr__(self) -> str:
        return f"Memory({str(self._session.space.home)!r}, {self._session.space.name!r})"

    def as_of(self, cycle: str | int) -> "Memory":
        """This memory as a past cycle left it, to read only. Name the cycle by its id, its number or a time."""
        return self._of(replace(self._session, as_of=str(cycle)))

    # Taking in
    ingest = _method(intake.ingest)
    remember = _method(intake.remember)
    sources = _method(intake.sources)
    add_source = _method(intake.add_source)
    remove_source = _method(intake.remove_source)

    # Sleeping
    sleep = _method(cycles.sleep)
    sleep_all = _method(fleet.sleep_all)
    backfill = _method(backfill_api.backfill)
    diff = _method(backfill_api.diff)
    install_schedule = _method(schedules.install_schedule)
    remove_schedule = _method(schedules.remove_schedule)

    # Asking
    recall = _method(retrieval.recall)
    wake = _method(retrieval.wake)
    advise = _method(playbooks.advise)
    playbook = _method(playbooks.playbook)
    belief = _method(beliefs.belief)
    history = _method(beliefs.history)
    about = _method(profiles.about)
    why = _method(beliefs.why)
    show = _method(inspection.show)
    projects = _method(projects_api.projects)
    merge_projects = _method(projects_api.merge_projects)
    split_project = _method(projects_api.split_project)
    enforce = _method(enforcement.enforce)
    status = _method(inspection.status)
    status_all = _method(fleet.status_all)
    sql = _method(queries.sql)
    arrow = _method(queries.arrow)
    polars = _method(queries.polars)
    report = _method(html_report.report)

    # Correcting
    correct = _method(revisions.correct)
    retract = _method(revisions.retract)
    merge = _method(revisions.merge)
    unmerge = _method(revisions.unmerge)
    review = _method(reviews.review)
    review_accept = _method(reviews.review_accept)
    review_reject = _method(reviews.review_reject)

    # Summaries
    distill = _method(summaries.distill)
    study = _method(conversations.study)
    expand = _method(summaries.expand)
    lessons = _method(summaries.lessons)
    export = _method(exports.export)

    # Skills
    skills = _method(skills_api.skills)
    retrial = _method(skills_api.retrial)
    retire = _method(skills_api.retire)
    replay = _method(skills_api.replay)
    attempt = _method(attempts.attempt)
    observe = _method(attempts.observe)

    # Upkeep
    promise = _method(promises.promise)
    commitments = _method(promises.commitments)
    resolve = _method(promises.resolve)
    watch = _method(watches_api.watch)
    watches = _method(watches_api.watches)
    rearm = _method(watches_api.rearm)
    tasks = _method(tasks_api.tasks)
    add_task = _method(tasks_api.add_task)
    claim_task = _method(tasks_api.claim_task)
    renew_task = _method(tasks_api.renew_task)
    complete_task = _method(tasks_api.complete_task)
    fail_task = _method(tasks_api.fail_task)
    retry_task = _method(tasks_api.retry_task)
    archive = _method(retention.archive)
    unarchive = _method(retention.unarchive)
    hold = _method(retention.hold)
    release = _method(retention.release)
    forget = _method(erasure.forget)

    # Awareness
    ask = _method(awareness.ask)
    think = _method(awareness.think)
    self = _method(awareness.self)
    imagine = _method(awareness.imagine)
    teachers = _method(awareness.teachers)
    recall_failed = _method(awareness.recall_failed)
    rate = _method(awareness.rate)

    # Explored applications
    explore = _method(exploration.explore)
    app_check = _method(exploration.app_check)
    app_status = _method(exploration.app_status)
    app_focus = _method(exploration.app_focus)
    app_cancel = _method(exploration.app_cancel)
    app_menu = _method(applications.app_menu)
    app_where = _method(applications.app_where)
    app_about = _method(applications.app_about)
    app_domains = _method(applications.app_domains)
    app_manual = _method(applications.app_manual)
    app_read_manual = _method(applications.app_read_manual)
    app_confirm = _method(applications.app_confirm)
    app_learn = _method(applications.app_learn)
    capabilities = _method(capabilities_api.capabilities)
    run_capability = _method(capabilities_api.run_capability)
    import_capability = _method(capabilities_api.import_capability)
    export_capability = _method(capabilities_api.export_capability)
    repair_capability = _method(capabilities_api.repair_capability)
    retire_capability = _method(capabilities_api.retire_capability)
    app_approve = _method(capabilities_api.app_approve)
    app_settle = _method(capabilities_api.app_settle)

    # Operating
    grant = _method(governance.grant)
    revoke = _method(governance.revoke)
    renew_token = _method(governance.renew_token)
    verifier = _method(governance.verifier)
    policy = _method(governance.policy)
    checks = _method(gate.checks)
    try_check = _method(gate.try_check)
    export_checks = _method(gate.export_checks)
    verify = _method(integrity.verify)
    backup = _method(backups.backup)
    restore = _method(backups.restore)
