"""Analyses of Close Combat operations."""
