"""The state of a battle: the game record, a record for each player, and the event log."""
