"""Walks one skill to adoption and another to revocation, in a temporary home.

    python examples/skill_trial.py

The deploys are simulated: draining first helps, and the time of day does not.
"""

import random
import tempfile

from slowwave import Memory

SKILLS = {
    "drain-first": (["Drain the node.", "Deploy.", "Put the node back."], 0.9),
    "deploy-at-dawn": (["Wait for dawn.", "Deploy."], 0.5),
}
WITHOUT_A_SKILL = 0.5
chance = random.Random(1)

with tempfile.TemporaryDirectory() as home:
    owner = Memory(home)
    agent = Memory(home, token=owner.grant("agent", ["read", "observe"]).token)
    ci = Memory(home, token=owner.grant("ci", ["record_outcome"], independent=True).token)

    def deploy(skill: str | None) -> None:
        """The agent says what it will try before it tries. Someone else says how it went."""
        attempt = agent.attempt("deploy", skill=skill, control=skill is None)
        worked = chance.random() < (SKILLS[skill][1] if skill else WITHOUT_A_SKILL)
        ci.observe(attempt.id, status="success" if worked else "failure")
        if skill == "deploy-at-dawn":
            agent.observe(attempt.id, status="success")  # kept as a self-report, and grades nothing

    for name, (steps, _) in SKILLS.items():
        agent.ingest({"type": "skill", "id": f"{name}-1", "name": name, "family": "deploy", "procedure": steps})
    print(f"# The agent proposes two skills\n\n{owner.skills()}\n")

    for _ in range(50):
        deploy(None)
    owner.sleep(direct=True)
    print(f"# After 50 deploys with no skill\n\n{owner.skills()}\n")

    for _ in range(50):
        for name in SKILLS:
            deploy(name)
    owner.sleep(direct=True)
    print(f"# After 50 deploys with each\n\n{owner.skills()}\n\n{owner.replay()}")
