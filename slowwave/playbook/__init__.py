"""A playbook for each project: its commands, fixes, handoffs, decisions and causes."""
