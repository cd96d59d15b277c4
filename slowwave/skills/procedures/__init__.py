"""Finds the procedures that repeat in an agent's tool calls."""
