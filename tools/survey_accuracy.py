"""Scores `synthgen survey` against the truth of rendered flights.

synthgen render cattle_survey -o flights --set seed=100 --set scenes=5
python tools/survey_accuracy.py flights             # from the true boxes
python tools/survey_accuracy.py flights runs/cattle --animal-px 24
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

import click
import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.geography import LocalMap
from synthgen.dataset.store import Dataset
from synthgen.media.metadata import read_capture
from synthgen.media.photos import read_photo
from synthgen.survey.coats import with_coats
from synthgen.survey.landmarks import find_landmarks, outside
from synthgen.survey.mapping import map_photos
from synthgen.survey.tags import GivenTags, station_of


def from_true_boxes(folder: Path, frames: list) -> list[tuple]:
    """Each individual's longitude and latitude, and the frame and box that they come from."""
    paths = [folder / frame["file_name"] for frame in frames]
    boxes = [Detections.of([animal["bbox"] for animal in frame["annotations"]], scores=0.9) for frame in frames]
    boxes = [with_coats(read_photo(path), animals) for path, animals in zip(paths, boxes, strict=True)]
    size_px = frames[0]["width"], frames[0]["height"]
    stations = [station_of(read_capture(path), size_px, 0, GivenTags()) for path in paths]
    found = map_photos(
        stations, boxes, lambda photo: outside(find_landmarks(read_photo(paths[photo])), boxes[photo].corners_px)
    )
    return [
        (
            found.layout.map.to_degrees(animal.position_m),
            frames[found.sightings.photos[animal.best_row]],
            found.sightings.animals.boxes_xywh[animal.best_row],
        )
        for animal in found.individuals
        if animal.is_confirmed
    ]


def from_a_run(run: Path, animal_px: float | None, folder: Path, frames: list, output: Path) -> list[tuple]:
    from synthgen import Run

    Run(run).survey((folder / frames[0]["file_name"]).parent, output, animal_px=animal_px)
    by_name, individuals = {Path(frame["file_name"]).name: frame for frame in frames}, []
    for feature in json.loads((output / "animals.geojson").read_bytes())["features"]:
        photo, sightings = feature["properties"]["photo"], feature["properties"]["seen_in"]
        box = next(sighting["bbox"] for sighting in sightings if sighting["photo"] == photo)
        individuals.append((feature["geometry"]["coordinates"], by_name[photo], box))
    return individuals


def position_errors_m(individuals: list[tuple]) -> np.ndarray:
    """From where the animal in that box stood then. A box with no animal in it is infinitely wrong."""
    errors_m = np.full((len(individuals), 2), np.inf)
    for row, (place_deg, frame, (x, y, width, height)) in enumerate(individuals):
        centres_px = Detections.of([animal["bbox"] for animal in frame["annotations"]]).centres_px
        gaps_px = np.hypot(*(centres_px - (x + width / 2, y + height / 2)).T)
        if gaps_px.min(initial=np.inf) < max(width, height):
            true_m = frame["annotations"][gaps_px.argmin()]["position_m"][:2]
            errors_m[row] = LocalMap(*frame["origin_deg"]).to_metres(place_deg) - true_m
    return errors_m


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.argument("run", type=Path, required=False)
@click.option("--animal-px", type=float)
@click.option("-o", "--output", type=Path, help="Keep the surveys here.")
def main(folder: Path, run: Path | None, animal_px: float | None, output: Path | None) -> None:
    print("scene  sightings  animals  counted   error  offset_m  median_error_m")
    with tempfile.TemporaryDirectory() as scratch:
        for scene in Dataset.open(folder).scene_records():
            frames, kept = scene["frames"], (output or Path(scratch)) / str(scene["scene"])
            found = from_a_run(run, animal_px, folder, frames, kept) if run else from_true_boxes(folder, frames)
            truth = Counter(animal["track_id"] for frame in frames for animal in frame["annotations"])
            errors_m = position_errors_m(found)
            offset_m = np.median(errors_m[np.isfinite(errors_m[:, 0])], axis=0)
            print(
                f"{scene['scene']:5} {truth.total():10} {len(truth):8} {len(found):8}"
                f" {len(found) / len(truth) - 1:+7.1%}"
                f" {np.hypot(*offset_m):9.2f} {np.median(np.hypot(*(errors_m - offset_m).T)):15.2f}"
            )


if __name__ == "__main__":
    main()
