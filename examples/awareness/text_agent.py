"""A minimal text agent. Statements are remembered, and questions are answered with their source.

python examples/awareness/text_agent.py ["a line" ...]
"""

import sys
import tempfile

from slowwave import Awareness

LINES = ["The kiln is fired on Fridays.", "When is the kiln fired?", "Where did I leave the key?"]

with tempfile.TemporaryDirectory() as home:  # Awareness() would use your own home
    mind = Awareness(home)
    for line in sys.argv[1:] or LINES:
        mind.hear(line, actor="mei")
        frame = mind.step()
        print(f"> {line}\n{frame.answer or frame.text}\n")
    print("Still open:", [question.text for question in mind.questions()])
