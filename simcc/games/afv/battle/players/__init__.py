"""Players read the game record and return choices. They write only to their own `PLAYER` record."""
