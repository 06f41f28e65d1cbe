"""Read-only tables of terrain, line of sight and shortest paths, built once for each map."""
