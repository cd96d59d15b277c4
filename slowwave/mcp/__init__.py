"""An MCP server over `Memory`, acting as the agent's principal."""
