"""Three teachers of unequal skill. Comparing them teaches the core whom to ask alone.

Any function can teach; models go in slowwave.toml (see docs/teachers.md).
"""

import re
import tempfile

from slowwave import Awareness, Memory


def factors(question: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", question)]


def calculator(question: str) -> int:
    one, other = factors(question)
    return one * other


def pupil(question: str) -> int | None:
    """Knows the tables up to twelve, and says so beyond them."""
    return calculator(question) if max(factors(question)) <= 12 else None


def bluffer(question: str) -> int:
    return sum(factors(question))


with tempfile.TemporaryDirectory() as home:
    memory = Memory(home)
    mind = Awareness(memory, teachers={"calculator": calculator, "pupil": pupil, "bluffer": bluffer})
    for number in range(6, 15):
        answer = mind.ask(f"What is 7 * {number}?", compare=True)
        print(f"7 * {number}: {answer.status}, {answer.answer}")
    print(f"\n{mind.ask('What is 9 * 11?')}\n\n{memory.teachers()}")
