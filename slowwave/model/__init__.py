"""Events, records, policy and errors."""
