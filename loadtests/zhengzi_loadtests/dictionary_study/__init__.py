"""Measures what user dictionaries gain and cost, beside ECSpell's published results."""
