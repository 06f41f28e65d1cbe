"""This game's roll models."""
