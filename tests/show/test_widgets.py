import pytest

import simcc
from simcc.dice import Chance, Sum
from simcc.show import widgets


def get_widget_children(widget):
    controls, error_label, image = widget.children
    return {control.description: control for control in controls.children}, error_label, image


@pytest.mark.slow
def test_changing_controls_updates_the_plot_on_the_same_axes(monkeypatch):
    plots = []
    monkeypatch.setattr(widgets, "render_image", lambda ax, _: plots.append(ax) or bytes(len(plots)))
    parameters = {"attacker": "sherman", "target": "tiger", "distance": "1:8", "facing": "front", "hull_down": False}
    controls, _, image = get_widget_children(
        simcc.explore("afv.kill", {"Tiger.morale": 13}, shots=3, rally_chance=0.4, **parameters)
    )
    changes = {"Tiger I.morale": 9, "attacker": "Firefly", "facing": "rear", "hull_down": True, "rally_chance": 0.2}
    assert set(controls) == {*changes, "target", "shots"}
    for name, value in changes.items():
        controls[name].value = value
    expected = {"Tiger I.morale": 13, "shots": 3, "rally_chance": 0.4} | parameters | changes
    assert plots[-1].lines[0].get_ydata().tolist() == simcc.odds("afv.kill", expected)["wrecked"].tolist()
    assert len(image.value) == len(plots) == 1 + len(changes)
    assert len({(ax.get_xlim(), ax.get_ylim(), ax.get_position().bounds) for ax in plots}) == 1
    assert (controls["rally_chance"].step, controls["rally_chance"].layout.width) == (0.01, "min(830px, 100%)")


def test_a_users_model_gets_sliders_that_suit_its_values(monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})

    @simcc.model(chance="hit")
    def shot(armour=3, dice=2, bonus=0, luck=0.5, roll=Sum("dice"), is_lucky=Chance("luck")):
        return is_lucky and roll + bonus > armour

    controls, _, _ = get_widget_children(simcc.explore(shot, armour="1:6", dice=2, bonus=0, luck=0.5))
    ranges = {name: (control.min, control.max, control.step) for name, control in controls.items()}
    assert ranges == {"dice": (0, 20, 1), "bonus": (-20, 20, 1), "luck": (0, 1, 0.01)}


def test_a_menu_offers_only_valid_choices():
    controls, _, _ = get_widget_children(simcc.explore("afv.shot", attacker="Sherman", target="Tiger", distance=4))
    assert "Panzerfaust" in set(controls["attacker"].options) - set(controls["target"].options)
    assert "Panther" in controls["target"].options


def test_invalid_text_hides_the_plot_and_shows_the_error():
    controls, error_label, image = get_widget_children(simcc.explore("krieg.delay", turn="1:4", track="standard"))
    controls["track"].value = "absent"
    assert "absent" in error_label.value
    assert image.layout.visibility == "hidden"
    controls["track"].value = "alternate"
    assert (error_label.value, image.layout.visibility) == ("", "visible")


def test_unknown_parameter_raises_user_error():
    with pytest.raises(simcc.UserError, match="distance"):
        simcc.explore("afv.shot", firepower=10, morale=10, distanse=4)
