"""The methods of `Memory`, by topic. Heavy libraries are imported where used, to keep reads quick to start."""
