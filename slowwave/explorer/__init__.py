"""Learns a business application in a real browser, without changing its data."""
