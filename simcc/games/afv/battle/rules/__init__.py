"""What is legal and what happens. Choices come from `players.dispatch`, and are validated here."""
