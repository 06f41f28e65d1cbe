"""Experiments: studies defined by a file, whose jobs and results are saved in an output directory."""
