"""Sentences, stems, dates in prose, citations and decoding: one of each. Language cues are data in `cues`."""
