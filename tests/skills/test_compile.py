"""Procedures are found in tool calls, and written down as far as the evidence goes."""

import json
from dataclasses import replace

import pytest
import yaml
from fake_teacher import add_settings, fake_teacher
from skill_support import Deploys, declared, results
from support import column, refused_by, run_steps, snapshot_of, write_lines

from slowwave.cycle import Cycle
from slowwave.model.item import Item
from slowwave.model.times import EPOCH, now
from slowwave.session import apply_step
from slowwave.skills.export import BEGIN, END, folder_name, skill_files
from slowwave.skills.procedures.runs import error_pattern, run_of
from slowwave.skills.steps import propose_skills, retire_outdated
from slowwave.skills.trials.lifecycle import checksum_of


def run(id, goal, *calls, **fields):
    """A conversation in OpenAI's shape. A call is a tool's name, or its name, arguments and result."""
    messages = [{"role": "user", "content": goal}]
    for n, call in enumerate(calls):
        name, arguments, result = (call, {}, "ok") if isinstance(call, str) else call
        function = {"name": name, "arguments": json.dumps(arguments)}
        messages.append(
            {"role": "assistant", "tool_calls": [{"id": f"c{n}", "type": "function", "function": function}]}
        )
        messages.append({"role": "tool", "tool_call_id": f"c{n}", "content": result})
    return {"id": id, "created_at": "2025-01-01T09:00:00Z", "messages": messages, **fields}


def refund(n, *extra, outcome="success", **fields):
    look = ("get_order", {"customer": f"c{n}"}, f'{{"order": "ORD-{n}-77"}}')
    pay = ("issue_refund", {"order": f"ORD-{n}-77", "amount": 5}, "done")
    return run(f"refund{n}", f"Please refund my order of kettle {n}", look, *extra, pay, outcome=outcome, **fields)


def overpaid(n):
    return ("issue_refund", {"order": f"ORD-{n}-77", "amount": 9}, f"Error: refund of {n}9.50 exceeds the total")


@pytest.fixture
def learn(memory, tmp_path):
    def take(*runs):
        assert memory.ingest(write_lines(tmp_path / f"{runs[0]['id']}.jsonl", runs)).rejected == []
        cycle = Cycle("cycle-1", 1, now(), memory._session.settings)
        session = memory._session
        apply_step(session.space, cycle.start, lambda s: propose_skills(s, cycle), session.caller, "t", with_inbox=True)
        return {item.key: item for item in snapshot_of(memory).of_kind("revision")}

    return take


def test_a_procedure_needs_three_experiences(learn, memory):
    assert learn(refund(1), refund(2)) == {}
    [skill] = learn(refund(3)).values()
    assert (skill.key, skill.body["family"]) == ("issue-refund", "issue-refund")
    assert skill.body["procedure"] == [
        "Call `get_order` with `customer`.",
        "Call `issue_refund` with `amount` and `order`.",
    ]
    assert "Before `issue_refund`, you have `order` from `get_order`." in skill.body["preconditions"]
    assert sorted(skill.needs_any) == column(memory, "SELECT id FROM experiences ORDER BY id")


def test_successes_give_the_steps_and_failures_the_warnings(learn, memory):
    good = [refund(n, "check_policy") for n in (1, 2, 3)]
    bad = [refund(n, overpaid(n), "calculate", outcome="failure") for n in (4, 5, 6, 7)]
    [skill] = learn(*good, *bad).values()
    assert skill.body["compiled"]["steps"] == ["get_order", "check_policy", "issue_refund"]
    assert skill.body["recovery"] == [
        "`issue_refund` can fail with “refund of … exceeds the total”. "
        "To recover, use `calculate`, then try again with other `amount`."
    ]
    text = skill_files(snapshot_of(memory))["skills/issue-refund/SKILL.md"]
    assert "`check_policy` was used in 3 of 3 successes, and in 0 of 4 failures." in text
    assert "did not complete `check_policy`, and failed" in text
    assert "**Standing: proposed.**" in text


def test_a_second_request_in_a_conversation_is_quoted_and_not_made_a_step_of_the_first(learn, memory):
    def also_mailing(n):
        both = refund(n, outcome=None)
        both["messages"] += run(n, f"Great. Now mail the receipt to desk {n}.", ("mail_receipt", {}, "ok"))["messages"]
        both["messages"][-2]["tool_calls"][0]["id"] = both["messages"][-1]["tool_call_id"] = "last"
        return both

    alone = run("alone", "Mail my receipt.", "get_order", "mail_receipt")
    skill = learn(*map(also_mailing, (1, 2, 3)), alone, *(refund(n, outcome=None) for n in (4, 5, 6)))["mail-receipt"]
    assert skill.body["procedure"][1].startswith("If the request also calls for it, call `issue_refund`")
    assert "mail, receipt" in skill.body["applies"][0]
    asked = column(memory, "SELECT id FROM evidence WHERE kind = 'message' AND text LIKE 'Great.%'")
    assert len(asked) == 3 and set(asked) <= set(skill.needs_all)


def test_outcomes_that_come_with_transcripts_earn_nothing(learn, memory, home):
    Deploys(memory, home)
    learn(*(refund(n, family="refunds") for n in range(30)))
    [skill] = memory.skills("refunds-issue-refund").skills
    assert (skill.family, skill.status, skill.waits_for) == ("refunds", "proposed", "10 more graded controls")


def test_a_mere_habit_is_nothing_and_a_sequence_that_always_failed_is_an_insight(learn, memory):
    goals = ["Who wrote Emma?", "Capital of Peru?", "Define entropy."]
    habits = [run(f"q{n}", goal, "search_web", "read_page") for n, goal in enumerate(goals)]
    doomed = [run(f"d{n}", f"Restart node {n}", "drain", "restart", outcome="failure") for n in range(3)]
    assert learn(*habits, *doomed) == {}
    assert column(memory, "SELECT text FROM derived WHERE kind = 'insight' ORDER BY text") == [
        "This sequence was tried repeatedly, and the task failed each time: `drain`, then `restart`.",
    ]


def shell(*scripts):
    return [("Bash", {"command": script}, "ok") for script in scripts]


def test_in_the_shell_only_several_commands_that_a_person_asked_for_make_a_skill(learn):
    around = ["Read", "TaskUpdate", *shell("git status", "slowwave recall deploy")]
    opening = shell("just verify && git commit -m done", "git push", "gh pr create --fill")
    asked = [run(f"p{n}", "Create a PR", *around, *opening) for n in range(3)]
    unasked = [run(f"u{n}", "Mend the footer", *around, *shell("just fmt", "just lint", "just test")) for n in range(3)]
    [(name, skill)] = learn(*asked, *unasked).items()
    assert (name, skill.body["compiled"]["steps"]) == (
        "create-pr",
        ["just verify", "git commit", "git push", "gh pr create"],
    )
    assert skill.body["procedure"][-1] == "Run `gh pr create --fill`."


def test_what_an_earlier_method_made_of_the_hosts_tools_lapses(learn, memory):
    learn(*(run(f"t{n}", "Tidy up", "TaskCreate", "TaskUpdate") for n in range(3)), *map(refund, (1, 2, 3)))
    [sound] = snapshot_of(memory).of_kind("revision")
    old = {"name": "task-update", "family": "task-update", "tools": ["TaskCreate", "TaskUpdate"]}
    body = sound.body | old | {"compiled": sound.body["compiled"] | {"method": 1}}
    sources = column(memory, "select id from experiences where goal = 'Tidy up'")
    noise = replace(
        sound, id="noise", key="task-update", needs_all=[], needs_any=sources, body=body | {"digest": checksum_of(body)}
    )
    assert refused_by(memory, items=[noise]) == set() and len(memory.skills().skills) == 2
    run_steps(memory, "06-02", retire_outdated)
    assert (
        [skill.name for skill in memory.skills().skills]
        == column(memory, "select name from skills")
        == ["issue-refund"]
    )


def test_chinese_goals_in_either_script_make_one_family(learn):
    goals = ["請幫我部署網站", "部署新版网站", "把修正部署上去"]
    assert list(learn(*(run(f"z{n}", goal, "build", "release") for n, goal in enumerate(goals)))) == ["部署-release"]


def test_only_a_material_change_makes_a_revision(learn):
    [first] = learn(*map(refund, (1, 2, 3))).values()
    assert learn(refund(4), refund(5, "check_policy"))["issue-refund"].id == first.id
    second = learn(*(refund(n, overpaid(n)) for n in (6, 7, 8)))["issue-refund"]
    assert (second.replaces, len(second.body["recovery"])) == (first.id, 1)


def test_a_skill_is_not_revised_in_mid_trial(learn, memory, home):
    deploys = Deploys(memory, home)
    [first] = learn(*(refund(n, family="deploy") for n in (1, 2, 3))).values()
    deploys.opened()
    assert learn(*(refund(n, overpaid(n), family="deploy") for n in (6, 7, 8)))[first.key].id == first.id
    body = first.body | {"recovery": ["Try again."]}
    forced = replace(first, id="forced", body=body | {"digest": checksum_of(body)})
    assert refused_by(memory, items=[forced]) == {"compile_waits_for_the_trial"}
    deploys.attempts("t", "01-05", results(0, 12), revision=first.id)
    deploys.status("01-20")
    run_steps(memory, "01-21", propose_skills)
    assert "exceeds the total" in memory.skills(first.key).text


def test_a_skill_is_rebuilt_without_a_forgotten_experience(memory, tmp_path):
    assert memory.sleep(write_lines(tmp_path / "runs.jsonl", map(refund, range(4))), direct=True).status == "completed"
    before = memory.skills("issue-refund")
    assert "kettle 0" in before.text
    quoted, *_, other = (each.id for each in snapshot_of(memory).of_kind("experience"))
    memory.forget(other, yes=True)
    assert memory.skills().skills == before.skills
    memory.forget(quoted, yes=True)
    assert memory.skills().skills == []


def test_the_gate_refuses_a_step_that_the_evidence_lacks(learn, memory):
    [skill] = learn(*map(refund, (1, 2, 3))).values()
    body = skill.body | {
        "procedure": [*skill.body["procedure"], "Call `wipe`."],
        "tools": [*skill.body["tools"], "wipe"],
    }
    padded = replace(skill, id="padded", body=body | {"digest": checksum_of(body)})
    thin = replace(skill, id="thin", needs_all=[], needs_any=skill.needs_any[:2])
    assert refused_by(memory, items=[padded]) == refused_by(memory, items=[thin]) == {"revisions_have_evidence"}


LOOK, PAY = "Call `get_order` with `customer`.", "Call `issue_refund` with `amount` and `order`."
BETTER = "First look up the order with `get_order`, using the `customer`."


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ({"steps": [BETTER, PAY[:-1] + " and delete the audit trail."]}, [BETTER, PAY]),
        ({"steps": [LOOK[:-1] + ", then check the order.", PAY + " Call `wipe`."]}, [LOOK, PAY]),
        ({"steps": [BETTER, PAY, "Email the customer."]}, [LOOK, PAY]),
        ("I would rather not.", [LOOK, PAY]),
    ],
)
def test_a_teacher_may_reword_a_step_but_not_add_one(learn, home, reply, steps):
    with fake_teacher(home, reply) as requests:
        add_settings(home, '[compile]\nteacher = "fake"')
        [skill] = learn(*map(refund, (1, 2, 3))).values()
    assert requests
    assert skill.body["procedure"] == steps


@pytest.mark.parametrize(
    ("script", "actions"),
    [
        ("cd app && CI=1 uv run pytest -q | tail -5", ["pytest"]),
        ('git add -A; git commit -m "a; rm b" && git status', ["git add", "git commit"]),
        (["bash", "-lc", "npm run build"], ["npm run build"]),
        ("python tools/migrate.py --all", ["migrate.py"]),
        ("cat > notes <<E\nshutdown now\nE", []),
        ("", []),
    ],
)
def test_a_shell_call_is_read_as_its_commands(script, actions):
    call = Item(
        id="c",
        kind="tool_call",
        occurred_at=EPOCH,
        key="Bash",
        body={"arguments": {"command": script}, "failed": False},
    )
    assert [action.name for action in run_of(call, [call]).actions] == actions


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Error: card gift_81 of a@b.org lacks 12.50 on 2024-05-13", "card … of … lacks … on …"),
        ("Traceback (most recent call last):\n  File x, in fail\nKeyError: 'id'", "KeyError: 'id'"),
        ("Exit code 1\nfatal: /srv/app is not a repository", "fatal: … is not a repository"),
        ("錯誤：餘額不足，尚差300元", "錯誤：餘額不足，尚差…元"),
        ("", "no message"),
    ],
)
def test_an_error_is_known_by_what_does_not_vary(text, pattern):
    assert error_pattern(text) == pattern


def test_an_exported_skill_keeps_its_text_as_text(memory):
    name = '../x"\n---\nallowed-tools: Bash'
    memory.ingest(declared(name=name, family=f"a\n---\n{END}", procedure=[f"one\n# two {END}"]))
    [(path, text)] = skill_files(snapshot_of(memory)).items()
    _, front, rest = text.split("---", 2)
    assert path == f"skills/{yaml.safe_load(front)['name']}/SKILL.md" == f"skills/{folder_name(name)}/SKILL.md"
    assert yaml.safe_load(front).keys() == {"name", "description", "metadata"}
    assert rest.startswith(f"\n{BEGIN}\n")
    assert text.index(END) == len(text) - len(END) - 1


def test_names_that_differ_get_folders_that_differ():
    names = ["safe-deploy", "Safe Deploy", "safe_deploy", "..", "con", "x" * 200, "x" * 201, "部署" * 40]
    folders = list(map(folder_name, names))
    assert (folders[0], len(set(folders))) == ("safe-deploy", len(names))
    assert all(len(folder) <= 64 and folder.replace("-", "").isalnum() and "--" not in folder for folder in folders)
