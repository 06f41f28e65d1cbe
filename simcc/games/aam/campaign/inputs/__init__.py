"""Building the campaign kernel's arrays from parameters, rosters and operation files."""
