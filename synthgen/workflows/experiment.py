"""An experiment file: which models to train on which mixes of data, and what to score them on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir
from synthgen.models.settings import Settings
from synthgen.overrides import with_overrides
from synthgen.schema import RelativePath, Schema, read_yaml, suggestion, validate

MAX_RUNS = 2000


def _checked_name(name: str) -> str:
    """Names become folders, and cells of a spreadsheet."""
    if not re.fullmatch(r"\w[\w+ .-]{0,59}", name):
        raise ValueError(f'"{name}" cannot be a name. Use up to 60 letters, digits, spaces and "_+.-".')
    return name


Name = Annotated[str, BeforeValidator(str), AfterValidator(_checked_name)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Data(Schema):
    path: RelativePath | None = None
    keypoint_map: RelativePath | None = None
    about: str = ""
    """What it is and where to get it; shown when it is absent."""


class Mix(Schema):
    data: Names = ()
    real: Names = ()
    init: str | None = None
    """An earlier mix, whose run with the same model and input size this one fine-tunes."""


class Trial(Schema):
    data: str | None = None
    """By default, the dataset that has this test's name."""
    category: str | None = None
    without: Names = ()


class Experiment(Schema):
    datasets: dict[Name, Annotated[Data, BeforeValidator(lambda v: {"path": v} if isinstance(v, str) else v or {})]]
    mixes: dict[Name, Mix] = Field(min_length=1)
    tests: dict[Name, Annotated[Trial, BeforeValidator(lambda value: value or {})]] = Field(min_length=1)
    settings: Settings = Settings()
    models: dict[Name, Settings] = Field({"default": Settings()}, min_length=1)
    """Each one's keys replace those of `settings`."""
    input_px: tuple[Annotated[int, Field(ge=56, le=2048)], ...] = ()
    real_fractions: tuple[Annotated[float, Field(gt=0, le=1)], ...] = ()
    given_boxes: bool = False
    metrics: Names = Field(("map50", "map"), min_length=1)
    """The scores in the page's table. The first is plotted; the CSV has all."""

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        used = [(f"tests.{name}", test.data or name) for name, test in self.tests.items()]
        for index, (name, mix) in enumerate(self.mixes.items()):
            used += [(f"mixes.{name}", dataset) for dataset in (*mix.data, *mix.real)]
            if not mix.data and not mix.real:
                raise ValueError(f"mixes.{name} has nothing to train on. Give it `data` or `real`.")
            if mix.init is not None and mix.init not in list(self.mixes)[:index]:
                raise ValueError(f'mixes.{name}: "{mix.init}" is not one of the mixes above it.')
        for place, dataset in used:
            if dataset not in self.datasets:
                raise ValueError(f'{place}: "{dataset}" is not in `datasets`. {suggestion(dataset, self.datasets)}')
        for name in self.mixes:
            if len(self.keypoint_maps(name)) > 1:
                raise ValueError(f"mixes.{name}: its datasets have different keypoint maps. Join them into one file.")
        if len(self.mixes) * len(self.models) * (len(self.input_px) or 1) * (len(self.real_fractions) or 1) > MAX_RUNS:
            raise ValueError(f"an experiment may have at most {MAX_RUNS} runs. Split it.")
        return self

    def keypoint_maps(self, mix: str) -> set[Path]:
        names = (*self.mixes[mix].data, *self.mixes[mix].real)
        return {path for name in names if (path := self.datasets[name].keypoint_map)}

    def needs(self, mix: str) -> list[str]:
        """The datasets that a mix learns from, with those of the mix that it starts from."""
        return list(dict.fromkeys(name for stage in self.lineage(mix) for name in (*stage.data, *stage.real)))

    def lineage(self, mix: str) -> list[Mix]:
        init = self.mixes[mix].init
        return [*(self.lineage(init) if init else ()), self.mixes[mix]]


@dataclass(frozen=True)
class Cell:
    """One run of the experiment."""

    mix: str
    model: str
    settings: Settings
    real_fraction: float | None  # None if it sees no real data

    @property
    def series(self) -> str:
        return ", ".join([self.mix, self.model, *([f"{self.settings.input_px} px"] if self.settings.input_px else [])])

    @property
    def name(self) -> str:
        return self.series if self.real_fraction is None else f"{self.series}, {100 * self.real_fraction:g}% real"


def cell_of(experiment: Experiment, mix: str, model: str, input_px: int | None, fraction: float | None) -> Cell:
    changes = experiment.models[model].model_dump(exclude_unset=True) | ({"input_px": input_px} if input_px else {})
    has_real = any(stage.real for stage in experiment.lineage(mix))
    if fraction and has_real:
        changes["real_fraction"] = fraction
    settings = experiment.settings.model_copy(update=changes)
    return Cell(mix, model, settings, settings.real_fraction if has_real else None)


def cells(experiment: Experiment) -> list[Cell]:
    """Every combination once, each after the one that it fine-tunes."""
    sizes, fractions = experiment.input_px or [None], experiment.real_fractions or [None]
    crossed = product(experiment.models, sizes, experiment.mixes, fractions)
    return list(dict.fromkeys(cell_of(experiment, mix, model, size, share) for model, size, mix, share in crossed))


def find_experiment(name_or_path: str) -> Path:
    shipped = {path.stem: path for path in sorted(shipped_dir("configs").glob("experiments/*.yaml"))}
    if Path(name_or_path).is_file():
        return Path(name_or_path)
    if name_or_path.lower() not in shipped:
        mend = suggestion(name_or_path, shipped)
        raise UserError(f"{name_or_path}: this is neither a file nor a shipped experiment. {mend}")
    return shipped[name_or_path.lower()]


def load_experiment(path: Path, overrides: Sequence[str] = (), data: Sequence[str] = ()) -> Experiment:
    """`overrides` are KEY=VALUE; `data` are NAME=PATH, relative to the working directory."""
    experiment = validate(Experiment, with_overrides(read_yaml(path), overrides), path)
    datasets = dict(experiment.datasets)
    for given in data:
        name, _, place = given.partition("=")
        if name not in datasets or not place:
            raise UserError(f"--data {given}: expected NAME=PATH, with a NAME of: {', '.join(datasets)}.")
        if not Path(place).expanduser().exists():
            raise UserError(f"--data {given}: there is no such file or folder.")
        datasets[name] = datasets[name].model_copy(update={"path": Path(place).expanduser().resolve()})
    return experiment.model_copy(update={"datasets": datasets})
