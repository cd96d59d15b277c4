"""Tasks that workers and the cycle lease."""
