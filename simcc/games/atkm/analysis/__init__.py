"""Analyses of the All the King's Men charts."""
