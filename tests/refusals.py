"""Fails a run of the whole suite unless some test saw each blocking check refuse a row."""

import pytest

from slowwave.expectations.check import all_checks

_seen = set()


@pytest.fixture(autouse=True, scope="session")
def _watch_the_gate():
    from slowwave.expectations import gate

    def validate(*given):
        failures = real(*given)
        _seen.update(name for name, rows in failures.items() if rows)
        return failures

    real = gate.validate
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gate, "validate", validate)
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _seen.update(getattr(node, "workeroutput", {}).get("refusals", ()))


def pytest_sessionfinish(session):
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput["refusals"] = sorted(_seen)
        return
    chosen = config.args_source is config.ArgsSource.ARGS or config.option.keyword or config.option.lf
    if chosen or config.option.markexpr == "services" or config.option.collectonly or session.exitstatus:
        return
    if unseen := [check.name for check in all_checks() if check.severity == "block" and check.name not in _seen]:
        print(f"\nNo test saw these checks refuse a row: {', '.join(unseen)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
