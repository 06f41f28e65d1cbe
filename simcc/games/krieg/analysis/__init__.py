"""Analyses of Totaler Krieg! delay tracks."""
