"""Stage 9, second part: Markdown out."""

from slowwave.tasks.cycle import Step

STEPS: tuple[Step, ...] = ()
