"""A skill on trial, told through the Python interface."""

from support import event, run_steps

from slowwave import Memory
from slowwave.skills.steps import judge_trials, record_declared


def results(successes, total, **fields):
    """Attempts with the successes spread evenly among them."""
    won = [(n + 1) * successes // total > n * successes // total for n in range(total)]
    return [{"status": "success" if each else "failure", **fields} for each in won]


def declared(id="r1", date="01-01", **fields):
    return event(
        "skill", id, date, **{"name": "safe-deploy", "family": "deploy", "procedure": ["drain", "go"]} | fields
    )


class Deploys:
    """A trial needs 10 controls here, and is decided on 12 attempts."""

    def __init__(self, memory, home):
        self.memory, self.home = memory, home
        self.ci = self.principal("ci", "record_outcome", independent=True)
        self.put(declared())
        memory.policy({"trials.controls": 10, "trials.quota": 12})

    def principal(self, name, *can, independent=False):
        return Memory(self.home, token=self.memory.grant(name, can, independent=independent).token)

    def put(self, *events, by=None):
        assert (by or self.memory).ingest(*events).rejected == []

    def attempts(self, batch, date, rows, by=None, **arm):
        own = [{name: value for name, value in row.items() if name != "status"} for row in rows]
        arm = arm or {"revision": "r1"}
        self.put(
            *(event("attempt", f"{batch}{n}", date, family="deploy", **arm, **row) for n, row in enumerate(own)), by=by
        )

    def outcomes(self, batch, date, rows, by=None, tag="o", **fields):
        fields = {"family": "deploy"} | fields
        made = [
            event("outcome", f"{tag}-{batch}{n}", date, attempt=f"{batch}{n}", status=row["status"], **fields)
            for n, row in enumerate(rows)
        ]
        self.put(*made, by=by or self.ci)

    def controls(self, rows, batch="c", date="01-02"):
        self.attempts(batch, date, rows, control=True)
        self.outcomes(batch, date, rows)

    def treat(self, rows, batch="t", date="01-05", **options):
        self.attempts(batch, date, rows)
        self.outcomes(batch, date, rows, **options)

    def status(self, date):
        run_steps(self.memory, date, record_declared, judge_trials, judge_trials)
        return self.skill.status

    @property
    def skill(self):
        return self.memory.skills().skills[0]

    def opened(self, baseline=None):
        self.controls(baseline or results(2, 10))
        assert self.status("01-04") == "trialed"
        return self

    def adopted(self):
        self.opened().treat(results(12, 12))
        assert self.status("01-06") == "adopted"
        return self
