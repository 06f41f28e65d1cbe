"""A house rule for CC:AFV. Give this file to any command as --house-rules FILE."""

import simcc


@simcc.house_rule("afv.defense_morale")
def weaken_sides(morale, facing):
    return morale // 2 if facing == "rear" else morale - 2 if facing == "side" else morale
