"""`afv.battle`: whole games on a hex map, driven by the Fate decks. `rules/sequence.py` is the sequence of play."""
