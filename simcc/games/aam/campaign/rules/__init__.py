"""What is legal and what happens between battles. Every choice comes from `players.dispatch`, and is validated here."""
