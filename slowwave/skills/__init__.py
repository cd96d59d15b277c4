"""Skills and their trials."""
