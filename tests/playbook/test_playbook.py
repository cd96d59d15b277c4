"""What a project's sessions teach, and what they must not."""

import subprocess
from dataclasses import replace
from datetime import UTC
from itertools import count

import pytest
from sessions import asks, commit, edit, fails, session, sh
from support import column, event, noon, refused_by, run_steps, sleep, snapshot_of, write_lines

from slowwave.playbook import steps
from slowwave.playbook.commands import command_drafts
from slowwave.playbook.findings import findings_in, reconciled
from slowwave.playbook.fixes import fix_drafts
from slowwave.playbook.handoffs import handoff_drafts
from slowwave.playbook.outline import known_traps
from slowwave.playbook.records import record_of, session_of
from slowwave.playbook.turns import events_of, turns_of

REFUSED = "psycopg.OperationalError: connection refused on port 5432"
DATABASE = [fails("pytest", REFUSED), sh("ls"), sh("docker compose up -d db"), sh("pytest")]
_numbers = count()


@pytest.fixture
def take(memory, tmp_path):
    """Takes in one session for each list of steps, a day apart, and returns their turns."""

    def ingest(*sessions, **where):
        names = [f"s{next(_numbers)}" for _ in sessions]
        for day, (name, each) in enumerate(zip(names, sessions, strict=True), 1):
            rows = session(name, f"01-{day:02}", asks("Make the export keep its last row."), *each, **where)
            memory.ingest(write_lines(tmp_path / f"{name}.jsonl", rows))
        return [turns_of(events_of(snapshot_of(memory), name)) for name in names]

    return ingest


def told(drafts_of, sessions):
    records = [replace(turns[0].item, body=record_of(turns)[0].as_dict()) for turns in sessions]
    return [draft.text for draft in drafts_of(list(map(session_of, records)))]


@pytest.mark.parametrize(
    ("sessions", "texts"),
    [
        ([[sh("just test")]], []),
        (
            [[sh("cd web && npm run lint 2>&1 | tail")]] * 2,
            ["Lint with `npm run lint` in `web` (worked in 2 of 2 sessions)."],
        ),
        ([[sh("just test | tail", "3 failed, 9 passed")]] * 2, []),
        ([[sh("make test")]] * 2 + [[fails("make test", "No rule to make target")]] * 3, []),
        (
            [[sh("make test")]] * 3 + [[sh("just test")]] * 3,
            ["Run the tests with `just test` (worked in 3 of 3 sessions)."],
        ),
    ],
)
def test_a_command_must_work_in_several_sessions_and_gives_way(take, sessions, texts):
    assert told(command_drafts, take(*sessions)) == texts


HOOK = "PreToolUse:Bash hook error: npm is not allowed in this repository"
LISTED = ("mcp__desk__list_teams", {}, '[{"id": "team-4711"}]', False)
AWARE = ("Edit", {"file_path": "a.py", "old_string": "datetime.now()", "new_string": "clock.now()"}, "Updated.", False)
GATED = "error: target `firing` requires the features: `kiln`"
NO_PRINT = "The rule `print_found` needs a logger in place of each print."
UNSET = "The suite needs `KILN_TOKEN`, which is missing on laptops."


@pytest.mark.parametrize(
    ("steps", "remedy"),
    [
        (DATABASE, "Run `docker compose up -d db` first."),
        ([sh("pytest | tail", REFUSED), *DATABASE[1:]], "Run `docker compose up -d db` first."),
        ([fails("git show --bare", "fatal: unrecognized argument: --bare"), sh("git show")], "Leave out `--bare`"),
        ([fails("python x.py", "bash: python: command not found"), sh("python3 x.py")], "Use `python3 x.py` instead."),
        ([sh("npm install left-pad", HOOK, True), sh("pnpm add left-pad")], "Use `pnpm add left-pad` instead."),
        ([fails("just build", "error: no justfile found"), sh("cd api && just build")], "Run it from `api`."),
        (
            [
                ("mcp__desk__file", {"team": "Web"}, "Unknown team name", True),
                LISTED,
                ("mcp__desk__file", {"team": "team-4711"}, "ok", False),
            ],
            "Call `mcp__desk__list_teams` first, and take `team` from its result.",
        ),
        ([sh("gh api a/7/notes/12 | jq .", "gh: Not Found (HTTP 404)"), sh("gh api a/7/notes")], "`gh api a/7/notes`"),
        ([("Grep", {"pattern": "glaze"}, "ENOENT: cannot spawn rg", True), sh("grep -r glaze .")], "Use the shell"),
        ([fails("just lint", "a.py:3: naive time is not allowed"), AWARE, sh("just lint")], "used `clock.now` mended"),
        (
            [
                ("Read", {"file_path": "/srv/shop/compose.yml"}, "File does not exist.", True),
                ("Read", {"file_path": "/srv/shop/compose.yaml"}, "services:", False),
            ],
            "There is no `compose.yml`. Read `compose.yaml` instead.",
        ),
        (
            [
                ("Read", {"file_path": "/srv/shop/orders.py"}, "File does not exist.", True),
                ("Read", {"file_path": "/srv/shop/prices.py"}, "import csv", False),
            ],
            None,
        ),
        ([("Skill", {"skill": "rebase"}, "Unknown skill: rebase", True), sh("git rebase main")], "Use the shell"),
        ([fails("cargo test", GATED), fails("cargo test --features kiln", "3 failed")], "Add `--features kiln`"),
        ([fails("pytest", REFUSED), sh("pytest -k rounding")], None),
        ([fails("just build", "glaze.c: undefined symbol kiln"), sh("just build --static")], "Add `--static`"),
        (
            [fails("gh api a/notes/12/likes", "gh: Not Found (HTTP 404)"), sh("gh api a/7/notes/12/likes")],
            "This worked: `gh api a/7/notes/12/likes`",
        ),
        (
            [
                ("mcp__desk__file", {"team": "Web"}, "Unknown team", True),
                ("mcp__desk__file", {"team": "Shop"}, "", False),
            ],
            "Give `team` as `Shop`.",
        ),
        (
            [
                ("mcp__desk__ship", {"speed": "express"}, "Balance does not cover the postage", True),
                asks("Then send it the slow way."),
                ("mcp__desk__ship", {"speed": "standard"}, "", False),
            ],
            None,
        ),
        (
            [fails("just lint", "a.py:3: T201 print_found is not allowed"), NO_PRINT, edit("a.py"), sh("just lint")],
            f'The agent explained: "{NO_PRINT}"',
        ),
        ([fails("pytest", "KeyError: KILN_TOKEN is not set"), UNSET], f'The agent explained: "{UNSET}"'),
        (
            [fails("pytest", "ValueError: invalid glaze code"), edit("/srv/shop/a.py"), sh("just fmt"), sh("pytest")],
            None,
        ),
        ([fails("pytest", REFUSED), sh("just build"), sh("pytest tests/test_one.py")], None),
        ([fails("pytest", REFUSED), sh("cd /srv/shop && ls"), sh("pytest")], None),
        ([("Edit", {}, "File has not been read yet.", True), ("Read", {}, "text", False), edit("a.py")], None),
        ([sh("cat build.log | tail", REFUSED), sh("docker compose up -d db"), sh("cat build.log | tail")], None),
    ],
)
def test_a_recurring_failure_gets_what_then_worked(take, steps, remedy):
    found = told(fix_drafts, take(steps, steps))
    assert [remedy in text for text in found] == [True] if remedy else found == []


def test_a_briefing_lists_one_trap_for_one_missing_variable(take, memory):
    silent = [fails("just test", "2 failed"), "The kiln tests need `KILN_TOKEN`, which is missing here."]
    take(*[[fails("pytest", "KeyError: KILN_TOKEN is not set"), UNSET]] * 3, *[silent] * 3)
    run_steps(memory, "02-01", *steps.STEPS)
    assert len(column(memory, "SELECT id FROM items WHERE kind = 'fix' AND text LIKE '%KILN_TOKEN%'")) == 2
    assert [trap.body["error"] for trap in known_traps(snapshot_of(memory), None)] == [
        "KeyError: KILN_TOKEN is not set"
    ]


def test_a_commit_in_a_scratch_repository_is_no_work(take):
    trial = sh("cd /tmp/trial && git init && git commit -m init", "[main (root-commit) 1a2b3c4] init")
    assert list(handoff_drafts(take([trial])[0], UTC)) == []


def test_a_fix_that_keeps_failing_is_withdrawn(take):
    useless = [*DATABASE[:3], DATABASE[0]]
    assert "this worked 2 of 3 times" in told(fix_drafts, take(DATABASE, DATABASE, useless))[0]
    assert told(fix_drafts, take(DATABASE, DATABASE, useless, useless, useless)) == []


def test_a_handoff_tells_what_was_asked_how_it_ended_and_what_is_open(take, memory):
    report = "The export now keeps its last row.\n\nNext steps:\n- The header is not translated yet."
    work = [edit("/srv/shop/export.py"), commit("Keep the last row", branch="csv"), report, asks("Thanks, bye"), "Bye!"]
    [turns] = take(work, branch="csv")
    [draft] = handoff_drafts(turns, snapshot_of(memory).policy.zone)
    assert draft.text == (
        'Left off on `csv`, 2025-01-01. Asked: "Make the export keep its last row." '
        'Ended: "The export now keeps its last row." Open: The header is not translated yet. '
        "Commits: 1a2b3c4 Keep the last row. Files: export.py"
    )


def test_decisions_and_causes_stand_alone_and_a_later_decision_reverses_an_earlier(take):
    first = "We decided to publish with `bun` instead of `npm`, because it resolves workspace versions."
    second = "We decided to publish with `npm` instead of `bun`, because provenance needs the npm client."
    cause = "The `csv.writer` was never flushed, causing the last row of `orders.csv` to be lost."
    guess = "The problem is that this might be caused by `flush()` or by `close()`, so let me look."
    half = (
        "Root cause: `load_prices` in `shop/catalogue/prices.py` only read the local `prices.toml` for its VAT rates."
    )
    sessions = take([asks(first), sh("ls"), guess, half], [commit("Flush the export", cause), asks(second)])
    one, two, three = reconciled([item for turns in sessions for item in findings_in(turns, "shop")], [])
    assert [one.text, two.text] == [
        f"Owner's decision: {first}",
        f'Cause behind the commit "Flush the export": {cause}',
    ]
    assert (three.body["words"], three.replaces) == (second, one.id)


def test_advice_comes_when_it_is_needed_and_follows_its_evidence(take, memory, cli):
    bare = [fails("git show --bare", "fatal: unrecognized argument: --bare"), sh("git show")]
    once = [fails("just seed", "Error: unknown collation nb_NO"), sh("just locales"), sh("just seed")]
    work = [edit("/srv/shop/a.py"), commit("Fix the last row"), "The export now keeps its last row."]
    take([*DATABASE, *bare, sh("pytest")], [*DATABASE, *bare, *once], [*DATABASE, *work])
    sleep(memory, "01-20")

    def advice(**asked):
        return [(each.kind, each.text) for each in memory.advise(**asked, context=["shop"]).advice]

    [(kind, text)] = advice(command="cd api; pytest -x", error=f"/home/a/db.py:9: {REFUSED.replace('5432', '6543')}")
    assert kind == "fix" and "`docker compose up -d db` first. (met in 3 sessions; this worked 3 of 3 times)" in text
    assert [kind for kind, _ in advice(command="git show --bare HEAD~2")] == ["warning"]
    assert "`just locales` first. (worked once)" in advice(error="Error: unknown collation nb_NO")[0][1]
    assert advice(command="git show HEAD") == advice(command="pytest") == advice(error="Error: disk is full") == []
    assert cli("advise", "--error", REFUSED, "--context", "blog", "--json") == {"advice": []}
    briefing = memory.wake(context=["shop"], at=noon("01-20")).text
    assert briefing.index("Run the tests with `pytest`") < briefing.index("docker compose") < briefing.index("Left off")
    assert "just locales" not in briefing
    assert column(memory, "select text from digests")[0].startswith("## Fixed\n- 3 Jan: Fix the last row (1a2b3c4) [#")

    [fix] = memory.advise(error=REFUSED).advice
    assert "`docker compose up -d db` → ok" in str(memory.why(fix.id))
    memory.forget(conversation=snapshot_of(memory).get(fix.sources[0]).conversation, yes=True)
    assert "(met in 2 sessions;" in advice(error=REFUSED)[0][1]
    memory.retract(memory.advise(error=REFUSED).advice[0].id)
    take(DATABASE)
    memory.sleep(direct=True)
    assert advice(error=REFUSED) == []


def test_a_slip_or_a_missing_dependency_is_known_again_in_other_words(take, memory):
    take(
        [fails("git add web/app/a.js", "fatal: could not open directory 'web/app/web/app/'"), sh("git add a.js")],
        [fails("just up &\nsleep 2\ncurl shop", "sleep: invalid time interval: curl"), sh("sleep 2 && curl shop")],
        [fails("jq '.age != 1' a.json", "jq: syntax error in .age \\!= 1"), sh("jq '.a | not' a.json")],
        [fails("npm run build", "sh: vite: command not found"), sh("npm install"), sh("npm run build")],
        [fails("deno a.ts", "error: could not load '@shop/core' here"), sh("just build @shop/core"), sh("deno a.ts")],
        [fails("python a.py", "Error: No module named 'yaml'"), sh("pip install pyyaml"), sh("python a.py")],
    )
    sleep(memory, "01-20")

    def advice(command, error):
        return " ".join(each.text for each in memory.advise(command=command, error=error, context=["shop"]).advice)

    assert "still in a subfolder" in advice("go vet ./cmd/kiln", "stat /srv/cmd/kiln/cmd/kiln: directory not found")
    assert "Use separate calls" in advice("ls | head\necho done", "head: echo: No such file or directory")
    assert "backslash before `!`" in advice("awk '$1 != 2' a", "awk: illegal statement near '$1 \\!= 2")
    assert "Run `npm install` first" in advice("npm run lint", "Error: Cannot find module 'eslint'")
    assert "just build" in advice("deno b.ts", "error: could not load '@shop/mail' here")
    for command, error in [
        ("deno b.ts", "error: could not load 'lodash' here"),
        ("sleep curl", "sleep: invalid time interval: curl"),
        ("cat cmd/kiln/cmd/kiln/a", "cat: cmd/kiln/cmd/kiln/a: No such file or directory"),
        ("npm run lint", "Error: Cannot find module './rules'"),
        ("cargo build", "sh: protoc: command not found"),
        ("python b.py", "Error: No module named 'requests'"),
    ]:
        assert advice(command, error) == "", command


def test_an_entry_that_names_what_has_left_the_repository_needs_review(take, memory, tmp_path):
    shop = tmp_path / "shop"
    (shop / "tools").mkdir(parents=True)
    (shop / "tools" / "lint.sh").write_text("true\n")
    (shop / "Makefile").write_text("test:\n\ttrue\nbuild:\n\ttrue\n")
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=A", "-c", "user.email=a@example.invalid", "commit", "-m", "A"],
    ):
        subprocess.run(["git", "-C", shop, *command], check=True, capture_output=True)
    take(*[[sh("sh tools/lint.sh"), sh("make test"), sh("make build")]] * 2, folder=shop)
    (shop / "tools" / "lint.sh").unlink()
    (shop / "Makefile").write_text("build:\n\ttrue\n")
    run_steps(memory, "01-11", *steps.STEPS)
    assert sorted((entry.status, entry.missing) for entry in memory.playbook().entries) == [
        ("current", []),
        ("needs_review", ["make test"]),
        ("needs_review", ["tools/lint.sh"]),
    ]
    briefing = memory.wake(context=["shop"]).text
    assert "make build" in briefing and "make test" not in briefing and "lint.sh" not in briefing


def test_the_gate_refuses_what_the_evidence_does_not_show_and_a_retraction_retires(take, memory):
    first, _ = take([sh("just test")], [sh("just test")])
    run_steps(memory, "01-10", *steps.STEPS)
    [sound] = snapshot_of(memory).of_kind("command")
    invented = replace(sound, id="invented", body=sound.body | {"command": "just wipe"})
    assert refused_by(memory, items=[invented]) == {"playbooks_quote_their_evidence"}
    assert refused_by(memory, items=[replace(sound, id="once", body=sound.body | {"sessions": 1})]) == {
        "commands_worked_in_several_sessions"
    }
    memory.ingest(event("retract", "r", "01-11", actor="owner", target=first[-1].item.id))
    run_steps(memory, "06-02", *steps.STEPS)
    assert column(memory, "select status from playbook") == ["retired"]
