"""A round of exploring as a Prefect flow. Prefect is given the round's id, and gets back its counts."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE

from slowwave.explorer.interpretation import interpret
from slowwave.explorer.ledger import Ledger, app_lock
from slowwave.explorer.profile import Access
from slowwave.explorer.rounds import resume
from slowwave.explorer.runner import observe
from slowwave.flows.host import hosted
from slowwave.model.errors import SlowwaveError
from slowwave.session import Session
from slowwave.warehouse.space import Space


@dataclass
class _Private:
    """What stays in this process: the login, and errors, which may quote a page."""

    ledger: Ledger
    access: Access
    error: BaseException | None = None


_private: ContextVar[_Private] = ContextVar("exploring")


@flow(name="explore", flow_run_name="{space}: {round}", persist_result=False)
def explore_round(round: str, space: str = "default", home: str | None = None) -> str:
    """Runs or resumes a round, and returns its status. A worker takes the password from SLOWWAVE_APP_PASSWORD."""
    if private := _private.get(None):
        return _run(private, round)
    ledger = resume(Session(Space.at(home, space)), round)
    with app_lock(ledger.session, ledger.scope.app):
        return _run(_Private(ledger, Access.given()), round)


def _run(private: _Private, round: str) -> str:
    session, scope = private.ledger.session, private.ledger.scope
    _as_task("observe", private, lambda: observe(private.ledger, round, private.access))
    _as_task("interpret", private, lambda: interpret(session, scope.app), retries=2)
    with session.read(permission="maintain") as snapshot:
        [state] = snapshot.sql("SELECT status, level, steps, waiting, failed FROM app_rounds WHERE id = ?", round)
        counts = snapshot.sql(
            "SELECT * EXCLUDE (app, role) FROM app_coverage WHERE app = ? AND role = ?", scope.app, scope.role
        )
    create_table_artifact([state | (counts[0] if counts else {})], key=round, description="What has been discovered")
    return str(state["status"])


def _as_task(name: str, private: _Private, work: Callable[[], object], retries: int = 0) -> None:
    @task(name=name, task_run_name=name, retries=retries, cache_policy=NO_CACHE, persist_result=False)
    def stage() -> None:
        private.error = None
        try:
            work()
        except (Exception, KeyboardInterrupt) as error:
            private.error = error
        if private.error:
            raise SlowwaveError(f"{name} stopped; the space's app_rounds view has the cause.")

    stage()


def run_round_flow(ledger: Ledger, round: str, access: Access) -> None:
    space, private = ledger.session.space, _Private(ledger, access)
    token = _private.set(private)
    try:
        with hosted(space.home, ledger.session.progress):
            state = explore_round(round, space.name, str(space.home), return_state=True)
            if private.error:
                raise private.error
            state.result()
    finally:
        _private.reset(token)
