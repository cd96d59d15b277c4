import re
import signal

import pytest
from dashboard.hostile import text_of
from support import reserved_port, said

from slowwave import Memory
from slowwave.dashboard.pages import PAGES
from slowwave.dashboard.server import Dashboard
from slowwave.model.errors import NotAllowedError


@pytest.fixture
def noted(memory):
    memory.ingest(said("m1", "01-06", "The kiln is cold."))
    return memory


def test_it_listens_on_loopback_only(memory):
    with Dashboard(memory._session, 0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_only_its_own_host_names_are_answered(noted, serve):
    client = serve(noted)
    for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:4280"):
        assert "kiln" in client.get("/item?id=m1", headers={"Host": host}).text
    for host in (
        "rebound.example",
        "localhost.example",
        "127.0.0.1.example:80",
        "localhost@example",
        "localhost:x",
        "",
    ):
        answer = client.get("/item?id=m1", headers={"Host": host})
        assert (answer.status_code, "kiln" in answer.text) == (403, False)


def test_nothing_can_be_sent_to_it(noted, serve):
    client = serve(noted)
    assert {client.request(verb, "/").status_code for verb in ("POST", "PUT", "DELETE", "PATCH")} == {405}
    assert (client.head("/").status_code, client.head("/").content) == (200, b"")


def test_pages_and_errors_forbid_scripts_frames_and_caching(noted, serve):
    client = serve(noted)
    for answer in (client.get("/"), client.get("/nowhere"), client.post("/")):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "script-src" not in policy and "unsafe" not in policy
        assert answer.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/../../slowwave.toml", 404, "no such page"),
        ("/item?id=m9", 404, 'nothing with the id "m9"'),
        ("/item?id=%00%ff", 404, "nothing with the id"),
        ("/beliefs?subject=nobody", 404, 'Nothing is claimed about "nobody"'),
        ("/beliefs?subjects=0", 400, '"subjects" must be a whole number'),
        ("/beliefs?subjects=" + "9" * 5000, 400, '"subjects" must be a whole number'),
        ("/?cycle=7", 404, "no cycle 7"),
        ("/?space=..%2F..", 400, "cannot name a space"),
        ("/?space=other", 404, 'no space "other"'),
        ("/search?q=kiln&results=900000&page=1&self=1", 200, "The list ends before this page"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_address_is_told_its_cause(noted, serve, address, status, cause):
    answer = serve(noted).get(address)
    assert answer.status_code == status
    assert cause in text_of(answer.text)


def test_a_token_needs_the_read_permission_on_every_request(noted, home, serve):
    with pytest.raises(NotAllowedError, match="read"):
        serve(Memory(home, token=noted.grant("writer", ["observe"]).token))
    client = serve(Memory(home, token=noted.grant("reader", ["read"]).token))
    assert client.get("/item?id=m1").status_code == 200
    noted.revoke("reader")
    assert {client.get(f"/{name}?id=m1").status_code for name in PAGES} == {403}


def test_only_the_owner_switches_spaces(noted, home, serve):
    Memory(home, "work").ingest(said("m1", "01-06", "The invoice is late."))
    owner = serve(noted)
    assert 'href="/overview?space=work"' in owner.get("/spaces").text
    elsewhere = owner.get("/search?q=invoice&space=work").text
    assert 'href="/item?space=work&amp;id=m1"' in elsewhere and 'name="space" value="work"' in elsewhere
    assert "slowwave sleep PATH --space work" in owner.get("/?space=work").text
    reader = serve(Memory(home, token=noted.grant("reader", ["read", "maintain"]).token))
    assert [reader.get(address).status_code for address in ("/spaces", "/?space=work", "/?space=none")] == [403] * 3


def test_a_port_in_use_is_named(cli):
    with reserved_port() as port:
        assert f"Port {port} cannot be used" in cli("ui", "--port", port, exits=1).output


def test_the_command_says_where_it_serves_and_stops_quietly(cli, monkeypatch):
    def interrupted(server):
        raise KeyboardInterrupt

    monkeypatch.setattr(Dashboard, "serve_forever", interrupted)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert re.search(r"is at http://127.0.0.1:\d+/\?key=[\w-]{32}\n", cli("ui", "--port", 0).output)
    assert "key" not in cli("ui", "--port", 0, "--read-only").output


def test_a_mistyped_space_is_an_error(noted, cli, tmp_path):
    for command in (["ui", "--port", 0], ["review"], ["report", "r.html"]):
        assert 'no space "defualt"' in cli(*command, "--space", "defualt", exits=1).stderr
    assert not (tmp_path / "r.html").exists()


def test_printed_commands_name_the_home_when_it_is_not_the_usual_one(noted, serve, tmp_path):
    assert "--home" not in serve(noted).get("/").text
    elsewhere = Memory(tmp_path / "my home")
    assert f"slowwave sleep PATH --home '{tmp_path}/my home'" in text_of(serve(elsewhere).get("/").text)


def test_the_help_begins_with_the_everyday_commands(cli):
    listed = re.findall(r"(?m)^\W ([a-z-]+)  ", cli("--help").output.partition("Every day")[2])
    assert listed[:8] == ["setup", "sleep", "review", "ui", "wake", "recall", "remember", "status"]
