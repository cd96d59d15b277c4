"""Salience, strength, utility and retention."""
