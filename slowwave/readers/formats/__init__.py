"""One module a format. Each has `matches`, which looks at a file's first records, and `read`."""
