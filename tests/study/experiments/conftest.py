from tests.support.experiment_fixtures import (  # noqa: F401
    battle_experiment,
    in_empty_directory,
    shot_experiment,
    without_plots,
    write_file,
)
