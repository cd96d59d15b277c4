"""A teacher reads each finished conversation, and its notes become facts, rules, findings, fixes and handoffs."""
