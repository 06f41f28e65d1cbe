"""`@simcc.game`: battles between armies, from a designer's attack function and sheet.

The function is tabulated in Python, and one built-in kernel plays every game from those tables.
"""
