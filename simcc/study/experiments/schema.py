"""The schema of an experiment file. The file is data only: no value in it can name code to run."""

import pkgutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, create_model, model_validator

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import MAX_TOML_BYTES, parse_toml, read_text
from simcc.engine.io.validation import FieldAliases, FieldError, from_document, normalize_key
from simcc.engine.parameters import normalize_identifier
from simcc.games import list_games
from simcc.study.execution.sampling import DEFAULT_SEED, validate_stopping_rule

if TYPE_CHECKING:  # these modules import this one
    from simcc.study.experiments.plan import Plan
    from simcc.study.experiments.results import Tables

FORMAT = 1
MAX_SAMPLES = 2**20
WORTH_CHANGES = "worth_changes"  # the table that [[what_if]] adds to [price]


def convert_to_toml_value(value: Any) -> Any:
    """Convert a Python value, such as a range or an array, to the form that it has in a file."""
    if isinstance(value, range) and value:
        return f"{value[0]}:{value[-1]}:{value.step}"
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [convert_to_toml_value(item) for item in value]
    return value if isinstance(value, int | float | None) else str(value)


def flatten_keys(table: Any) -> Any:
    """Join nested keys with dots, since TOML parses `Tiger.morale = 12` as a nested table."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = flatten_keys(value) if isinstance(value, Mapping) else {None: convert_to_toml_value(value)}
        for inner_key, item in (inner or {None: []}).items():
            if (name := str(key) if inner_key is None else f"{key}.{inner_key}") in flat:
                raise ValueError(f"{name} is given twice")
            flat[name] = item
    return flat


def split_list(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def parse_percentage(value: Any) -> Any:
    return float(value.strip()[:-1]) / 100 if isinstance(value, str) and value.strip().endswith("%") else value


Settings = Annotated[dict[str, Any], BeforeValidator(flatten_keys)]
SettingTables = Annotated[
    Annotated[list[Settings], Field(min_length=1)] | None,
    BeforeValidator(lambda value: [value] if isinstance(value, Mapping) else value),
]
SweepValue = Annotated[Any, BeforeValidator(convert_to_toml_value)]
FileName = Annotated[str, BeforeValidator(convert_to_toml_value)]
Names = Annotated[list[str], BeforeValidator(split_list)]
Proportion = Annotated[float, BeforeValidator(parse_percentage), Field(allow_inf_nan=False)]


class StudyOptions(BaseModel):
    """The keys of a study's TOML table. A `tables` field names result tables to write after `default_tables`."""

    default_tables: ClassVar[tuple[str, ...]]  # the main table first

    def list_tables(self) -> list[str]:
        return list(dict.fromkeys(map(normalize_identifier, [*self.default_tables, *getattr(self, "tables", ())])))


class GameStudy(StudyOptions):
    """The base class of each value of `Game.studies`. A subclass declares its TOML keys as fields."""

    def run(self, plan: Plan) -> Tables:
        """Return the result tables. Play every trial through `plan.sampler`, so that the study can be resumed."""
        raise NotImplementedError


class SolveOptions(StudyOptions):
    default_tables = ("solutions", "search")

    vary: Annotated[str | list[str] | dict[str, Any], BeforeValidator(flatten_keys)]
    over: SweepValue = None
    outcome: str | None = None
    target: Proportion = 0.5
    tolerance: Proportion | None = None
    targets: SettingTables = None

    @property
    def is_joint(self) -> bool:
        """Whether it asks for the smallest change of several values, and not for the crossing of one."""
        return not isinstance(self.vary, str) or self.targets is not None or self.tolerance is not None

    def list_tables(self) -> list[str]:
        return ["solutions", "targets"] if self.is_joint else super().list_tables()


class DistributionOptions(StudyOptions):
    default_tables = ("distribution", "summary")

    outcome: str
    given: str | None = None


class SensitivityOptions(StudyOptions):
    default_tables = ("sensitivity",)

    outcome: str
    tables: Annotated[list[Literal["cells"]], BeforeValidator(split_list)] = []


class PoolOptions(StudyOptions):
    points: SweepValue = None
    year: int | None = None
    nation: Names | None = None
    tables: Names = []


class PriceOptions(PoolOptions):
    default_tables = ("prices",)

    names: list[str] | str = []  # text is split once the roster is known, since a unit's name may contain a comma
    anchor: str | None = None
    tolerance: Proportion | None = None


class PointbuyOptions(PoolOptions):
    default_tables = ("audit", "comparison", "spread")

    copies: int | None = None
    prices: Names | None = None


class BalanceOptions(PoolOptions):
    default_tables = ("costs", "comparison", "changes", "formula")

    vary: Names | None = None
    keep: list[str] | str | None = None  # text is split once the roster is known
    max_cost: int | None = None
    rule: str | None = None
    copies: int | None = None


class CompareOptions(PoolOptions):
    default_tables = ("worth", "edits", "evenness", "best_lists")

    old: Settings | FileName | None = None
    new: Settings | FileName | None = None
    anchor: str | None = None
    rename: dict[str, str] | list[str] | None = None
    copies: int | None = None


class PlaytestOptions(StudyOptions):
    default_tables = ("games", "sides", "units", "calibration", "next")

    log: FileName


class Experiment(BaseModel):
    """The keys that every game shares. `build_experiment_schema` adds the games' own studies."""

    format: int = FORMAT
    title: str | None = None
    model: str
    units: Annotated[str | None, BeforeValidator(convert_to_toml_value), FieldAliases("roster")] = None
    seed: int = DEFAULT_SEED
    trials: Annotated[int | None, FieldAliases("battles")] = None
    precision: Proportion | None = None
    samples: Annotated[int | None, Field(ge=2, le=MAX_SAMPLES)] = None
    plot: Names | None = None
    sweep: Settings = {}
    what_if: SettingTables = None
    solve: SolveOptions | None = None
    distribution: Annotated[
        DistributionOptions | None,
        BeforeValidator(lambda value: {"outcome": value} if isinstance(value, str) else value),
    ] = None
    sensitivity: SensitivityOptions | None = None
    balance: BalanceOptions | None = None
    price: PriceOptions | None = None
    pointbuy: Annotated[PointbuyOptions | None, FieldAliases("point-buys")] = None
    compare: CompareOptions | None = None
    playtests: Annotated[PlaytestOptions | None, FieldAliases("playtest")] = None

    @property
    def study_name(self) -> str:
        return next(iter(self._list_study_names()), "odds")

    @property
    def study_options(self) -> StudyOptions | None:
        return next((value for _, value in self if isinstance(value, StudyOptions)), None)

    def list_tables(self) -> list[str]:
        """Return the names of the study's tables, the main one first. A table of odds or what-ifs has no name."""
        names = self.study_options.list_tables() if self.study_options else []
        return [*names, *[WORTH_CHANGES] * bool(self.price and self.what_if)]

    def _list_study_names(self) -> list[str]:
        is_what_if_study = bool(self.what_if) and not isinstance(self.study_options, PoolOptions)
        return [
            name for name, value in self if isinstance(value, StudyOptions) or (name == "what_if" and is_what_if_study)
        ]

    @model_validator(mode="after")
    def _validate_study_count(self) -> Self:
        if len(names := self._list_study_names()) > 1:
            raise FieldError(names[1], f"an experiment asks one question, and this one has [{names[0]}] too")
        return self

    def to_document(self) -> dict[str, Any]:
        """Return the experiment as a mapping that `simcc.run` accepts."""
        return {"format": FORMAT, "seed": self.seed} | self.model_dump(exclude_defaults=True)


def build_experiment_schema() -> type[Experiment]:
    fields: dict[str, Any] = {
        name: (pkgutil.resolve_name(reference) | None, None)
        for game in list_games()
        for name, reference in game.studies.items()
    }
    return create_model("Experiment", __base__=Experiment, **fields)


def read_experiment(source: Path | Mapping[str, Any], overrides: Mapping[str, Any]) -> Experiment:
    """Read a file or a mapping, then apply each of `overrides` that is not None."""
    name = str(source) if isinstance(source, Path) else "The experiment"
    document = parse_toml(read_text(source, MAX_TOML_BYTES), source) if isinstance(source, Path) else dict(source)
    keys = {normalize_key(str(key)): value for key, value in document.items()}
    if isinstance(keys.get("format"), int) and keys["format"] > FORMAT:
        raise UserError(f"{name} is in format {keys['format']}, and this simcc reads up to {FORMAT}: upgrade simcc.")
    if keys.keys() & {"plugin", "plugins"}:
        raise UserError(f"{name} names a plugin, but a file never runs code. Remove that line, and add --plugin FILE.")
    schema = build_experiment_schema()
    experiment = from_document(document, schema, name)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    if overrides.keys() & {"trials", "precision"}:
        overrides = {"trials": None, "precision": None} | overrides
    if settings := {name: overrides.pop(name) for name in ("scenario", "house_rules") if name in overrides}:
        sweep = {key: value for key, value in experiment.sweep.items() if normalize_identifier(key) not in settings}
        overrides["sweep"] = sweep | settings
    experiment = from_document(experiment.to_document() | overrides, schema, name)
    validate_stopping_rule(experiment.trials, experiment.precision)
    return experiment
