"""The models of a single attack: a shot, small-arms fire and explosives."""
