"""Report sections that no game declares. Each module here is found automatically, and is named after its file.

A section module defines `TITLE`, `ORDER` (lowest first) and `build(context: Context) -> Section`. It may define:

- `TABLE_NAMES`, the names of its tables, so that a file conflict is detected before any work;
- `supports_game(game)`, if it belongs in the reports of only some games;
- `GAME`, the label of its verdicts when it is not about the report's game.
"""
