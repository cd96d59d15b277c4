"""Facts of any kind: what people tell, in their own words, and what later became of it."""
