"""Search, and the briefing on waking."""
