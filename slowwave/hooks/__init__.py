"""The hooks of Claude Code and Codex. All but two import the standard library only, and none breaks its host."""
