"""The parts of the public API that need a trained run. docs/python.md describes it."""

from collections.abc import Callable, Sequence
from functools import wraps
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, ParamSpec, overload

from synthgen.core.detections import AnimalDict
from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.jobs.shards import WHOLE_JOB, Shard
from synthgen.media.video import VIDEO_SUFFIXES
from synthgen.models import run as models
from synthgen.models.run import Picture
from synthgen.workflows import train as training
from synthgen.workflows.evaluate import evaluate
from synthgen.workflows.predict import predict
from synthgen.workflows.results.folder import OnProgress
from synthgen.workflows.results.predictions import Predictions
from synthgen.workflows.survey import survey
from synthgen.workflows.track import track

Options = ParamSpec("Options")


class Run(models.Run):
    """The models in a folder that `train` wrote, and the commands that use them.

    `folder` may be the word quadruped. `device` is auto, cpu, cuda, cuda:N or mps. `species` are those that live at
    the site: any other animal is then counted as `animal`.
    """

    @overload
    def predict(
        self,
        picture: Picture,
        boxes_xywh: Sequence[Sequence[float]] | None = None,
        animal_px: float | None = None,
        min_score: float | None = None,
    ) -> list[AnimalDict]:
        """The animals in one picture, the most confident first, or those in the given boxes, in their order."""

    @overload
    def predict(
        self,
        source: PathLike,
        /,
        output: PathLike,
        *,
        boxes_only: bool = False,
        masks: bool = False,
        given_boxes: bool = False,
        animal_px: float | None = None,
        threshold: float | None = None,
        every: int = 1,
        event_gap_s: float | None = None,
        keypoint_map: PathLike | None = None,
        overlays: bool = True,
        overwrite: bool = False,
        shard: str | Shard = WHOLE_JOB,
        workers: int | None = None,
        ray_address: str | None = None,
        ray_device: str = "auto",
        on_progress: OnProgress = ...,
    ) -> Predictions:
        """`synthgen predict`: the results for a photo, a video, a folder or labelled data, written to `output`."""

    def predict(self, picture: Any, *arguments: Any, **options: Any) -> list[AnimalDict] | Predictions:
        """The animals in one picture; or, given an `output` folder, what `synthgen predict` does."""
        if "output" in options or (arguments and isinstance(arguments[0], str | OsPath)):
            return predict(self, picture, *arguments, **options)
        if isinstance(picture, str | OsPath) and (
            Path(picture).is_dir() or Path(picture).suffix.lower() in VIDEO_SUFFIXES
        ):
            raise UserError(f'{picture} is more than one picture. Name a folder for its results, as in output="found".')
        return super().predict(picture, *arguments, **options)

    # These take a run first, so they serve as methods as they are.
    track = track
    survey = survey
    evaluate = evaluate


def _giving_a_public_run(function: Callable[Options, models.Run]) -> Callable[Options, Run]:
    @wraps(function)
    def wrapped(*arguments: Options.args, **options: Options.kwargs) -> Run:
        trained = function(*arguments, **options)
        return Run(trained.folder, trained.device)

    return wrapped


train = _giving_a_public_run(training.train)
