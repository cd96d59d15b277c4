"""`Memory`: one space, with a method for each command."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from slowwave.api import (
    applications,
    attempting,
    backfilling,
    backing_up,
    believing,
    distilling,
    exploring,
    exporting,
    forgetting,
    governing,
    ingesting,
    inspecting,
    performing,
    promising,
    querying,
    recalling,
    reporting,
    retaining,
    reviewing,
    revising,
    scheduling,
    sleeping,
    thinking,
    trying,
    verifying,
    watching,
    working,
)
from slowwave.session import Session, silent
from slowwave.warehouse.space import Space

P = ParamSpec("P")
R = TypeVar("R")


def _method(function: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate["Memory", P], R]:
    @wraps(function)
    def method(memory: "Memory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(memory._session, *args, **kwargs)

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
    ingest = _method(ingesting.ingest)
    remember = _method(ingesting.remember)
    sources = _method(ingesting.sources)
    add_source = _method(ingesting.add_source)
    remove_source = _method(ingesting.remove_source)

    # Sleeping
    sleep = _method(sleeping.sleep)
    sleep_all = _method(sleeping.sleep_all)
    backfill = _method(backfilling.backfill)
    diff = _method(backfilling.diff)
    install_schedule = _method(scheduling.install_schedule)
    remove_schedule = _method(scheduling.remove_schedule)

    # Asking
    recall = _method(recalling.recall)
    wake = _method(recalling.wake)
    belief = _method(believing.belief)
    history = _method(believing.history)
    why = _method(believing.why)
    show = _method(inspecting.show)
    status = _method(inspecting.status)
    sql = _method(querying.sql)
    report = _method(reporting.report)

    # Correcting
    correct = _method(revising.correct)
    retract = _method(revising.retract)
    merge = _method(revising.merge)
    unmerge = _method(revising.unmerge)
    review = _method(reviewing.review)
    review_accept = _method(reviewing.review_accept)
    review_reject = _method(reviewing.review_reject)

    # Summaries
    distill = _method(distilling.distill)
    expand = _method(distilling.expand)
    lessons = _method(distilling.lessons)
    export = _method(exporting.export)

    # Skills
    skills = _method(trying.skills)
    retrial = _method(trying.retrial)
    retire = _method(trying.retire)
    replay = _method(trying.replay)
    attempt = _method(attempting.attempt)
    observe = _method(attempting.observe)

    # Upkeep
    promise = _method(promising.promise)
    commitments = _method(promising.commitments)
    resolve = _method(promising.resolve)
    watch = _method(watching.watch)
    watches = _method(watching.watches)
    rearm = _method(watching.rearm)
    tasks = _method(working.tasks)
    add_task = _method(working.add_task)
    claim_task = _method(working.claim_task)
    renew_task = _method(working.renew_task)
    complete_task = _method(working.complete_task)
    fail_task = _method(working.fail_task)
    retry_task = _method(working.retry_task)
    archive = _method(retaining.archive)
    unarchive = _method(retaining.unarchive)
    hold = _method(retaining.hold)
    release = _method(retaining.release)
    forget = _method(forgetting.forget)

    # Awareness
    ask = _method(thinking.ask)
    think = _method(thinking.think)
    self = _method(thinking.self)
    imagine = _method(thinking.imagine)
    teachers = _method(thinking.teachers)
    recall_failed = _method(thinking.recall_failed)
    rate = _method(thinking.rate)

    # Explored applications
    explore = _method(exploring.explore)
    app_check = _method(exploring.app_check)
    app_status = _method(exploring.app_status)
    app_focus = _method(exploring.app_focus)
    app_cancel = _method(exploring.app_cancel)
    app_menu = _method(applications.app_menu)
    app_where = _method(applications.app_where)
    app_about = _method(applications.app_about)
    app_domains = _method(applications.app_domains)
    app_manual = _method(applications.app_manual)
    app_read_manual = _method(applications.app_read_manual)
    app_confirm = _method(applications.app_confirm)
    app_learn = _method(applications.app_learn)
    capabilities = _method(performing.capabilities)
    run_capability = _method(performing.run_capability)
    import_capability = _method(performing.import_capability)
    export_capability = _method(performing.export_capability)
    retire_capability = _method(performing.retire_capability)
    app_approve = _method(performing.app_approve)
    app_settle = _method(performing.app_settle)

    # Operating
    grant = _method(governing.grant)
    revoke = _method(governing.revoke)
    renew_token = _method(governing.renew_token)
    verifier = _method(governing.verifier)
    policy = _method(governing.policy)
    verify = _method(verifying.verify)
    backup = _method(backing_up.backup)
    restore = _method(backing_up.restore)
