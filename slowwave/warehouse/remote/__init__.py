"""A space that lives in S3-compatible storage, with the home as its cache. Only the warehouse knows of it."""
