"""Running unattended: triggers, backfill, timers and backups."""
