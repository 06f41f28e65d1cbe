"""Read-only functions of the game record. They are the only part of the rules that players may import."""
