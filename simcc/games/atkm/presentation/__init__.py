"""This game's plots, commands and report sections."""
