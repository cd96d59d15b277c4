"""Turns the files that agents leave into evidence."""
