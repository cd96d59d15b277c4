"""A failure that nobody mended becomes a question, then a teacher's untried fix, then a confirmed one."""

import tempfile

from slowwave import Awareness, Memory

ERROR = "error: no firing schedule is loaded"


def work(memory: Memory, *steps: tuple[str, str]) -> None:
    """One session: each step is a command and what it printed."""
    mind = Awareness(memory)
    for command, output in steps:
        mind.observe("Bash", output, failed=output == ERROR, arguments={"command": command})
    mind.finish("Check the kiln")


with tempfile.TemporaryDirectory() as home:
    memory = Memory(home)
    for _ in range(3):
        work(memory, ("make check", ERROR))
    memory.sleep(direct=True)

    print(Awareness(memory, teachers={"potter": lambda question: "Run `make schedule` first."}).step())
    print(memory.advise(error=ERROR))

    work(memory, ("make check", ERROR), ("make schedule", "Loaded."), ("make check", "All is well."))
    memory.sleep(direct=True)
    print(memory.advise(error=ERROR))
    print(memory.sql("SELECT teacher, score, scored_by FROM teacher_scores"))
