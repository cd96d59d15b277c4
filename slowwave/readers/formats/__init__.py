"""One module a format. Those for JSON records have `matches` and `read`; `detection` chooses among them."""
