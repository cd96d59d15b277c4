"""The nine stages: each step reads a snapshot and returns a change set."""
