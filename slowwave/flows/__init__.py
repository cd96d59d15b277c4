"""Prefect flows: order, retries and artifacts. No logic, and no memory text."""

import os

# Prefect reads these when it is imported, and so do the servers that we start.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
