"""Analyses of the CC:AFV roll models."""
