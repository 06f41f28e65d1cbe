"""House rules: a user's Python functions in place of a game's rule functions, passed to kernels as tables."""
