"""This game's commands."""
