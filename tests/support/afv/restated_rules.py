"""Every replaceable rule of CC:AFV, written again as a house rule."""

import simcc


@simcc.house_rule("afv.targeting")
def exceed_the_distance(distance, hindrance):
    return distance + hindrance + 1


@simcc.house_rule("afv.firepower")
def keep_firepower(firepower):
    return firepower


@simcc.house_rule("afv.attack_total")
def add_the_roll(firepower, roll):
    return firepower + roll


@simcc.house_rule("afv.defense_morale")
def halve_the_rear(morale, facing):
    return morale // 2 if facing == "rear" else morale


@simcc.house_rule("afv.defense_result")
def compare_totals(attack, defense, doubles, broken, civilian):
    if defense > attack:
        return "no_effect"
    if civilian or defense <= attack / 2 or (broken and defense < attack):
        return "wrecked"
    return "immobilized" if defense == attack else "gun_broken" if doubles else "broken"


@simcc.house_rule("afv.bog")
def keep_the_bog_number(bog):
    return bog


@simcc.house_rule("afv.spotting")
def add_six(distance, hindrance):
    return 6 - distance - hindrance


@simcc.house_rule("afv.kill_vp")
def halve_the_morale(morale):
    return morale // 2
