"""Tasks, promises, watches, strength and retention."""
