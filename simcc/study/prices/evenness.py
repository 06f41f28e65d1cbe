"""The definition of an even game."""

import math

import numpy as np

EVEN_MARGIN = 0.1  # the largest distance of an even game's score from 50%
EVEN_LOW, EVEN_HIGH = 0.5 - EVEN_MARGIN, 0.5 + EVEN_MARGIN
EVEN_LOGIT = math.log(EVEN_HIGH / EVEN_LOW)
EVEN_RANGE_TEXT = f"{EVEN_LOW:.0%} to {EVEN_HIGH:.0%}"
BIN_CENTRES = np.arange(0.05, 1, 0.1).round(2)  # of the reported histograms of win probabilities
