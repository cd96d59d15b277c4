import signal

import pytest
from support import column, reserved_port

from slowwave import Memory
from slowwave.model.errors import BadInputError, NotFoundError, SlowwaveError


def explore(memory, shop, **options):
    return memory.explore(shop.url, app="shop", user="clerk", **{"direct": True, **options})


def opened(memory):
    return set(column(memory, "SELECT path[-1] FROM menu_nodes WHERE page IS NOT NULL"))


def test_a_budget_an_interrupt_and_an_expired_login_each_pause_and_the_round_goes_on(shop, memory, home):
    first = explore(memory, shop, max_steps=2, focus="stock")
    assert (first.status, first.steps, opened(memory)) == ("paused", 2, {"Stock"})
    assert "budget of steps" in first.reason

    memory.app_focus("levels")
    interrupted = Memory(home, progress=lambda line: "Levels" in line and signal.raise_signal(signal.SIGINT))
    assert explore(interrupted, shop).reason == "It was interrupted."
    assert opened(memory) == {"Stock", "Levels"}

    shop.before = lambda method, path: path == "/orders" and shop.sessions.clear()
    assert explore(memory, shop).reason == "The login has expired."

    shop.before = None
    last = explore(memory, shop)
    assert (last.status, last.round, last.waiting, last.failed) == ("ended", first.round, 0, 0)
    assert opened(memory) == {"Buying", "Orders", "Settings", "Stock", "Receipts", "Levels"}
    assert shop.writes == []


def test_an_unknown_side_effect_pauses_the_flow_and_a_cancelled_round_is_not_resumed(shop, memory, prefect_url):
    from prefect.client.orchestration import get_client

    shop.extra = {"/rollover": "<p role=alert>3 periods archived</p>"}
    paused = explore(memory, shop, focus="rollover", direct=False)
    assert paused.status == "paused" and "may have changed something" in paused.reason
    assert "a person has looked" in paused.obstacles[0].retry_when
    with get_client(sync_client=True) as client:
        [run] = [run for run in client.read_flow_runs() if run.parameters.get("round") == paused.round]
    assert run.state.is_completed() and set(run.parameters) == {"round", "space", "home"}

    memory.app_cancel()
    assert column(memory, "SELECT status FROM app_rounds") == ["cancelled"]
    assert explore(memory, shop, max_steps=0).round != paused.round


def test_a_server_that_is_down_is_named(shop, memory):
    with reserved_port() as port, pytest.raises(SlowwaveError, match=f"{port}/ could not be opened .*REFUSED"):
        memory.explore(f"http://127.0.0.1:{port}/", direct=True)
    assert memory.sql("SELECT status, failed FROM app_rounds").rows == [{"status": "paused", "failed": 0}]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "erp.example.com"}, "not a web address"),
        ({"url": "https://mei:word@erp.test/"}, "holds a password"),
        ({"level": 4}, "--cases"),
        ({"level": 2, "domains": ["sales"]}, "level 3"),
        ({"max_steps": -1}, "negative"),
        ({"app": "../up"}, "cannot name"),
        ({"profile": {"reed": []}}, "reed"),
        ({"profile": {"login": [{"fill": "Password", "value": "hunter2"}]}}, "may not hold a secret"),
        ({"profile": "nowhere.toml"}, "cannot be read"),
    ],
)
def test_a_bad_request_names_its_cause_and_starts_nothing(memory, options, cause):
    with pytest.raises(BadInputError, match=cause):
        memory.explore(**{"url": "https://erp.test/", "max_steps": 0, "direct": True, **options})
    with pytest.raises(NotFoundError, match="No application"):
        memory.app_status()
