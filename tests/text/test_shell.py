import pytest

from slowwave.text.shell import commands


@pytest.mark.parametrize(
    ("script", "read"),
    [
        ("cd web && CI=1 npm run test:unit -- -u 2>&1 | tail -5", [("npm run test:unit", "test", "web", True)]),
        (
            "timeout 60 uv run ruff check . ; uv run ruff format",
            [("ruff check", "lint", "", False), ("ruff format", "format", "", False)],
        ),
        ("python -m pytest tests/unit -q", [("pytest", "test", "", False)]),
        ("python manage.py test shop", [("manage.py test", "test", "", False)]),
        ("make -C api check", [("make check", "check", "", False)]),
        ("pnpm --filter web typecheck", [("pnpm typecheck", "types", "", False)]),
        ("echo y | ./scripts/deploy.sh", [("deploy.sh", None, "", True)]),
        ("git commit -m \"$(cat <<'E'\nmake test; rm x\nE\n)\"", [("git commit", None, "", False)]),
        ("cargo --version; cat Makefile | grep test", []),
        ("if [ ( ; then '", []),
    ],
)
def test_a_script_is_read_as_the_commands_that_do_something(script, read):
    assert [(c.name, c.purpose, c.folder, c.piped) for c in commands(script) if c.role == "acts"] == read
