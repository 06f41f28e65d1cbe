"""This game's report sections."""
