"""Confidence intervals and root finding: one implementation of each, shared by every study."""
