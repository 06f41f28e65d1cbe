"""The players. They read the game, write only their own memory, and return choices through `dispatch`."""
