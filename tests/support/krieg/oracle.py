"""An independent implementation of the delay rules. It imports nothing from simcc."""

import icepool

PRINTED = "AAAAAA AAAAAa AAAAcc AAAcdd AAdeee Aeeeff ddfffg ffgggg fffhhh ggghhh ggiiii"  # a is box −5, and k is +5
BOXES = dict(zip("abcdefghijk", PRINTED.split(), strict=True))
HEADER = "box,1,2,3,4,5,6\n"


def compute_arrival_probabilities(drm, track, turns=300):
    """Return the probability of arriving on turn 1, 2 and so on."""
    if track == "standard":
        delay = (icepool.d6 + drm).clip(1, 6)
        return [float(delay.probability(turn)) for turn in range(1, turns)]
    waiting, probabilities = {chr(ord("f") + min(max(drm, -5), 5)): 1}, []
    for _ in range(turns):
        moves = [(face, probability / 6) for box, probability in waiting.items() for face in BOXES[box]]
        waiting = {box: sum(probability for face, probability in moves if face == box) for box, _ in moves}
        probabilities.append(waiting.pop("A", 0))
    return probabilities
