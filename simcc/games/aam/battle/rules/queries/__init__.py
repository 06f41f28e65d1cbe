"""Read-only functions of the game record: the only part of the rules that players may import."""
