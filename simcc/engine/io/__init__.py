"""Reading, validating and writing users' files."""
