"""The nine stages, in order, and the steps of each."""

from slowwave.tasks import (
    assess,
    claim,
    close,
    compile,
    consolidate,
    distil,
    exporting,
    forecast,
    indexing,
    metabolize,
    reconcile,
    reflect,
    retain,
)
from slowwave.tasks.cycle import Step

STAGES: dict[str, tuple[Step, ...]] = {
    "assess": assess.STEPS,
    "claim": claim.STEPS,
    "consolidate": (*consolidate.STEPS, *distil.STEPS),
    "compile": compile.STEPS,
    "reconcile": reconcile.STEPS,
    "metabolize": (*metabolize.STEPS, *reflect.STEPS),
    "forecast": forecast.STEPS,
    "retain": retain.STEPS,
    "close": (*indexing.STEPS, *exporting.STEPS, *close.STEPS),
}
# A quick cycle serves tasks, watches and commitments only.
QUICK_STAGES = ("assess", "claim", "forecast")
