"""A survey's two maps, as GeoJSON (RFC 7946)."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from synthgen.core.arrays import Floats
from synthgen.survey.mapping import SurveyMap

ANIMALS_FILE, FOOTPRINTS_FILE = "animals.geojson", "footprints.geojson"
DECIMALS = 7  # a centimetre

Feature = tuple[shapely.Geometry, dict[str, Any]]  # in metres, and its properties


def write_maps(folder: Path, found: SurveyMap, names: Sequence[str], times: Sequence[str | None]) -> None:
    """Each photo has a name, and may have a time."""
    footprints = (
        (footprint, {"photo": name, "time": time, "registered": registered})
        for footprint, name, time, registered in zip(
            found.footprints, names, times, found.layout.is_registered.tolist(), strict=True
        )
        if not footprint.is_empty
    )
    _write(folder / FOOTPRINTS_FILE, found, footprints)
    _write(folder / ANIMALS_FILE, found, _animals(found, names, times))


def _animals(found: SurveyMap, names: Sequence[str], times: Sequence[str | None]) -> Iterator[Feature]:
    photos, boxes_xywh = found.sightings.photos, found.sightings.animals.boxes_xywh
    for number, animal in enumerate((animal for animal in found.individuals if animal.is_confirmed), 1):
        properties = {
            "id": number,
            "species": animal.species,
            "score": round(animal.score, 3),
            "time": times[photos[animal.best_row]],
            "photo": names[photos[animal.best_row]],
            "sightings": len(animal.rows),
            "seen_in": [{"photo": names[photos[row]], "bbox": boxes_xywh[row].tolist()} for row in animal.rows],
        }
        yield shapely.Point(animal.position_m), properties


def _write(path: Path, found: SurveyMap, features: Iterable[Feature]) -> None:
    def in_degrees(points_m: Floats) -> Floats:
        points_deg = found.layout.map.to_degrees(points_m)
        # A footprint across the date line stays in one piece.
        return np.column_stack([np.unwrap(points_deg[:, 0], period=360), points_deg[:, 1]]).round(DECIMALS)

    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for number, (shape_m, properties) in enumerate(features):
            geometry = shapely.transform(shapely.orient_polygons(shape_m), in_degrees).__geo_interface__
            feature = {"type": "Feature", "geometry": geometry, "properties": properties}
            file.write((",\n" if number else "\n") + json.dumps(feature))
        file.write("\n]}\n")
