"""The rolls that a user's function can take as default arguments. See `simcc.model`.

Each argument of a roll is a value, the name of a parameter or an earlier roll, or a function of these.
"""

from simcc.plugins.rolls import BestThree, BestTwo, Cards, Chance, Die, Faces, Highest, Lowest, Roll, Successes, Sum

__all__ = ["BestThree", "BestTwo", "Cards", "Chance", "Die", "Faces", "Highest", "Lowest", "Roll", "Successes", "Sum"]
