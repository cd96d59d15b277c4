"""The gate, and the Great Expectations suites that it runs."""
