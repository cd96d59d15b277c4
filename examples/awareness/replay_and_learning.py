"""An agent repeats a mistake, sleeps on it, and then sees it coming."""

import tempfile

from slowwave import Awareness, Memory

with tempfile.TemporaryDirectory() as home:
    memory = Memory(home)
    mind = Awareness(memory)
    for release in range(6):
        mind.observe("build", "ok")
        mind.observe("deploy", f"Error: schema {release} is not migrated", failed=True)
        mind.observe("migrate", "ok")
        mind.observe("deploy", "ok")
        mind.finish(f"Ship release {release}", "success", family="release")

    mind.intend("deploy")
    print("Before sleep:", mind.step())

    memory.sleep(direct=True)
    mind = Awareness(memory)  # what was learned is in the space, not in the object
    mind.observe("build", "ok")
    mind.intend("deploy")
    print("After sleep: ", mind.step())

    print(f"\n{memory.imagine('build', 'deploy')}\n\n{memory.self()}\n")
    print("It wonders:", [question.text for question in mind.questions()])
