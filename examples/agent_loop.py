"""A plain agent loop over slowwave: wake, recall before answering, record each turn, and sleep at the end.

printf 'I live in Ghent.\\nWhere do I live?\\n' | uv run python examples/agent_loop.py
"""

import sys
from datetime import UTC, datetime

from slowwave import Memory


def answer(question: str, briefing: str, memories: list[str]) -> str:
    """Call your model here, with the briefing and the memories in its prompt."""
    return f"I remember: {memories[0]}" if memories else "Noted."


memory = Memory(space="agent-loop")
briefing = memory.wake().text
conversation = f"chat-{datetime.now(UTC):%Y%m%d-%H%M%S}"

for question in filter(None, map(str.strip, sys.stdin)):
    recalled = memory.recall(question, limit=5, budget=1500)
    reply = answer(question, briefing, [item.text for item in recalled.items])
    print(reply)
    turn = {"type": "message", "conversation": conversation, "at": datetime.now(UTC)}
    memory.ingest({**turn, "role": "user", "text": question}, {**turn, "role": "assistant", "text": reply})

print(memory.sleep(direct=True))
