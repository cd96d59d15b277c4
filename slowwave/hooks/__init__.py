"""Claude Code's hooks. Capture imports the standard library only; no hook ever blocks or breaks its host."""
