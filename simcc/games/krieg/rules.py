"""The standard delay, and the Partisan Step Placement Table."""

from simcc.engine.compilation.jit import inlined

MAX_DRM = 10  # in absolute value
MAX_STANDARD_DELAY = 6
FACTIONS = ("western", "soviet", "axis")
WESTERN, SOVIET, AXIS = range(3)


@inlined
def compute_standard_delay(die: int, drm: int, capped: int) -> int:
    """7.1: return the number of turns until a unit arrives. In later editions, `capped` is false."""
    turns = max(die + drm, 1)
    return min(turns, MAX_STANDARD_DELAY) if capped else turns


@inlined
def get_partisan_faction(die: int, drm: int) -> int:
    """Advanced Partisan Recruitment, Part I: return the faction that chooses. Ruling: rolls are clamped to 1-6."""
    roll = die + drm
    return AXIS if roll >= 6 else SOVIET if 2 <= roll <= 3 else WESTERN
