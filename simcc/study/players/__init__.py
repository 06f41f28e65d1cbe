"""Studies of the simulated players: their tuning, and their ladder of skill."""
