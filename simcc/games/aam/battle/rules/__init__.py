"""What is legal and what happens. Every choice comes from `players.dispatch`, and is validated here."""
