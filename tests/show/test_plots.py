from matplotlib.figure import Figure
from matplotlib.text import Text

import simcc


def test_plot_type_follows_the_swept_parameters():
    sampled = simcc.odds("afv.targeting", hindrance="0,3", distance="1:9", trials=100)
    ax = Figure().add_subplot()
    assert simcc.plot(sampled, ax=ax) is ax
    assert (ax.get_xlabel(), len(ax.collections)) == ("distance", 2)
    assert ax.lines[1].get_ydata().tolist() == sampled.hit[9:].tolist()
    grid = simcc.odds("afv.defense", firepower="1:12", morale="1:10")
    assert simcc.plot(grid, "broken").images[0].get_array().ravel().tolist() == grid.broken.tolist()
    assert [bar.get_width() for bar in simcc.plot(grid.head(1), ["broken", "wrecked"]).patches] == [
        grid.broken[0],
        grid.wrecked[0],
    ]


def test_long_title_stays_inside_the_figure():
    table = simcc.odds("afv.shot", attacker="sherman,firefly", target="tiger", distance=4, facing="rear", hindrance=1)
    table["attacker"] += " with a long name, late in the war"
    ax = simcc.plot(table, "wrecked")
    ax.figure.draw_without_rendering()
    [title] = ax.findobj(lambda artist: isinstance(artist, Text) and "What does one shot" in artist.get_text())
    assert title.get_window_extent().x1 <= ax.figure.bbox.x1
