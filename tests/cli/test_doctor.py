import pytest
from support import reserved_port, said, sleep, space_of, write_lines


@pytest.fixture(autouse=True)
def no_hosts(tmp_path, monkeypatch):
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))


def found(cli, level, exits=0):
    findings = cli("doctor", "--json", exits=exits)["findings"]
    return "\n".join(finding["text"] for finding in findings if finding["level"] == level)


def settings(home, text):
    home.mkdir(exist_ok=True)
    (home / "slowwave.toml").write_text(text)


def test_a_new_home_has_no_problems_and_is_not_made(cli, home):
    assert "slowwave sleep PATH" in found(cli, "note")
    assert not home.exists()


def test_a_misspelt_setting_is_named_once(cli, home):
    settings(home, "[schedule]\nevrey = '1h'\n")
    assert found(cli, "problem", exits=1).count("schedule.evrey") == 1


def test_a_teacher_that_is_named_but_not_set_up_is_an_error(cli, home):
    settings(home, "[distill]\nteacher = 'locl'\n")
    assert "[teachers.locl]" in cli("sleep", "--direct", "--json", exits=1)["error"]


def test_a_misspelt_variable_a_missing_key_and_a_missing_program_are_problems(cli, home, monkeypatch):
    settings(home, "[teachers.coder]\ncommand = ['no-such-program']\napi_key_env = 'NO_SUCH_KEY'\n")
    monkeypatch.setenv("SLOWWAVE_SPCE", "work")
    problems = found(cli, "problem", exits=1)
    assert "Did you mean SLOWWAVE_SPACE?" in problems and "NO_SUCH_KEY" in problems and "no-such-program" in problems


def test_a_vanished_source_and_a_cut_off_table_are_found(cli, memory, tmp_path):
    source = write_lines(tmp_path / "chat.jsonl", [said("m1", "01-06", "The kiln is cold.")])
    sleep(memory, "01-07", source)
    source.unlink()
    assert f"{source} is gone" in found(cli, "note")
    next(space_of(memory).tables.glob("events/*.parquet")).write_bytes(b"PAR1 and no end")
    assert "verify --repair" in found(cli, "problem", exits=1)


def test_a_prefect_server_that_is_down_is_a_problem(cli):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with reserved_port() as port, temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{port}/api"}):
        assert f"{port}/api does not answer" in found(cli, "problem", exits=1)


def test_a_check_that_cannot_run_and_a_section_for_no_space_are_found(cli, home):
    check = '[[checks]]\nname = "mine"\ntable = "events"\nexpect = "txt <> \'\'"\n'
    settings(home, f"{check}[spaces.jornal]\n")
    told = cli("doctor", exits=1).stdout
    assert "mine could not run" in told and "[spaces.jornal] matches no space" in told
