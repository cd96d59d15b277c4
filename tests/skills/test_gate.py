"""The gate refuses what the evidence does not give, and replay notices what was changed behind it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

from skill_support import declared, results
from support import refused_by, run_steps, sleep, snapshot_of, space_of

from slowwave.skills.judge import rulings
from slowwave.skills.revisions import declared_revisions
from slowwave.skills.steps import record_declared
from slowwave.skills.trials.lifecycle import checksum_of

WRONG, APART = "verdicts_follow_from_outcomes", "moves_come_with_their_evaluation"


def due(memory, date):
    snapshot = snapshot_of(memory, date)
    return {item.kind: item for ruling in rulings(snapshot) for item in ruling.items(snapshot)}


def changed(item, **body):
    return replace(item, body=item.body | body)


def test_a_move_needs_the_verdict_that_the_outcomes_give(deploys, memory):
    deploys.opened().treat(results(3, 12))
    verdict, move = due(memory, "01-06").values()
    assert refused_by(memory, "01-06", items=[changed(verdict, result="adopt"), changed(move, to="adopted")]) == {WRONG}
    assert refused_by(memory, "01-06", items=[verdict, changed(move, to="adopted")]) == {WRONG}
    assert refused_by(memory, "01-06", items=[move]) == {APART}
    assert refused_by(memory, "01-06", items=[verdict]) == {APART}
    assert deploys.skill.status == "trialed"
    assert refused_by(memory, "01-06", items=[verdict, move]) == set()
    assert deploys.skill.status == "revoked"


def test_a_trial_opens_only_as_the_evidence_has_it(deploys, memory):
    deploys.controls(results(8, 10))
    run_steps(memory, "01-04", record_declared)
    verdict, trial, move = due(memory, "01-04").values()
    assert refused_by(memory, "01-04", items=[verdict, changed(trial, baseline={"all": [0, 10]}), move]) == {WRONG}
    assert refused_by(memory, "01-04", items=[trial]) == {APART}
    for shortcut in ({"to": "adopted"}, {"from": "trialed", "to": "adopted"}):
        items = [verdict, trial, changed(move, **shortcut)]
        assert "moves_follow_the_lifecycle" in refused_by(memory, "01-04", items=items)
    assert deploys.skill.status == "proposed"


def test_a_revision_cannot_borrow_a_digest_or_lack_a_source(memory):
    memory.ingest(declared())
    snapshot = snapshot_of(memory)
    [revision] = declared_revisions(snapshot, snapshot.of_kind("skill"))
    edited = changed(revision, procedure=["skip the drain"])
    assert "revisions_match_their_digest" in refused_by(memory, items=[edited])
    assert refused_by(memory, items=[changed(edited, digest=checksum_of(edited.body))]) == {"revisions_have_evidence"}


def test_replay_notices_an_outcome_that_was_edited(deploys, memory, cli):
    deploys.adopted()
    assert cli("replay", "--json")["reproduced"] == 2
    with closing(sqlite3.connect(space_of(memory).inbox)) as db, db:
        db.execute("UPDATE items SET body = replace(body, 'success', 'failure') WHERE id = 'o-t3'")
    assert [each["state"] for each in cli("replay", "--json", exits=1)["details"]] == ["reproduced", "differs"]


def test_verdicts_hold_no_memory_text(deploys, memory):
    fields = {"stratum": "acme-corp", "environment": "acme-lab"}
    deploys.opened(results(2, 10, **fields)).treat(results(3, 3, **fields))
    deploys.status("01-06")
    stored = json.dumps([[i.key, i.text, i.body] for i in snapshot_of(memory).of_kind("trial", "verdict", "move")])
    assert "acme" not in stored
    assert "deploy" not in stored
    assert deploys.skill.waits_for == '9 more attempts in "acme-lab"'


def test_a_verdict_outlives_its_forgotten_inputs_and_replays_as_unavailable(deploys, memory):
    deploys.adopted()
    sleep(memory, "01-07")
    assert memory.forget("t3", yes=True).status == "completed"
    assert ([each.state for each in memory.replay().details], deploys.skill.status) == (
        ["reproduced", "unavailable"],
        "adopted",
    )
    memory.forget("r1", yes=True)
    assert (memory.replay().unavailable, memory.replay().exit_code, memory.skills().skills) == (2, 0, [])
