"""One module a topic, each with a `CHECKS` list. The gate finds them all."""
