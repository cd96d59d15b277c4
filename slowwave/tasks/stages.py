"""The nine stages, in order, and the steps of each."""

from slowwave.awareness import steps as awareness
from slowwave.cycle import Step
from slowwave.distill import steps as distill
from slowwave.export import steps as export
from slowwave.knowledge import reconciliation
from slowwave.knowledge import steps as knowledge
from slowwave.playbook import steps as playbook
from slowwave.promises import steps as promises
from slowwave.queue import steps as queue
from slowwave.recall import steps as recall
from slowwave.skills import steps as skills
from slowwave.study import steps as study
from slowwave.tasks import assess, close, erasure
from slowwave.upkeep import retention_steps as retention
from slowwave.upkeep import steps as upkeep

STAGES: dict[str, tuple[Step, ...]] = {
    "assess": assess.STEPS,
    "claim": (erasure.finish_erasures, queue.claim),
    "consolidate": (*knowledge.STEPS, *study.STEPS, *distill.STEPS),
    "compile": (*playbook.STEPS, *skills.STEPS),
    "reconcile": reconciliation.STEPS,
    "metabolize": (*upkeep.STEPS, *awareness.STEPS),
    "forecast": promises.STEPS,
    "retain": (queue.report_back, *retention.STEPS, erasure.purge_approved, retention.flag_quarantine),
    "close": (*recall.STEPS, *export.STEPS, *close.STEPS),
}
# A quick cycle serves tasks, watches and commitments only.
QUICK_STAGES = ("assess", "claim", "forecast")
