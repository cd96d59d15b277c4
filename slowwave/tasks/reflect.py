"""Stage 6, second part: the awareness core replays what happened."""

from slowwave.tasks.cycle import Step

STEPS: tuple[Step, ...] = ()
