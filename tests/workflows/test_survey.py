import json
import shutil
import subprocess

import cv2
import numpy as np
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from PIL import Image
from pyproj import Geod, Transformer

import synthgen
from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.core.plan import Geotag
from synthgen.dataset.detection_store import read_index
from synthgen.dataset.formats import read_data
from synthgen.media.folders import find_media
from synthgen.models.run import Run
from synthgen.scene.imaging.geotags import with_geotag
from synthgen.survey import orthomosaic
from synthgen.workflows.train import train
from tests.folders import contents
from tests.made_up_dataset import made_up_dataset
from tests.made_up_footage import ground, red_boxes
from tests.stored_results import review_file
from tools.survey_simulation import SIZE_PX, Flight

HERD_M = np.array([(0, 0), (4, 1), (-3, 5), (15, -12), (-20, 14), (-17, 11.0)])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    renders, folder = (
        made_up_dataset(tmp_path_factory.mktemp("renders"), categories=("cattle",)),
        tmp_path_factory.mktemp("run"),
    )
    train([renders.folder], folder, tasks=("detector",), epochs=1, input_px=56, batch=4)
    return folder


@pytest.fixture(autouse=True)
def detections(monkeypatch):
    calls = []

    def detect(self, image, *_, **__):
        calls.append(1)
        boxes = red_boxes(image)
        scores = [0.9 if image[y + height // 2, x + width // 2, 0] > 225 else 0.6 for x, y, width, height in boxes]
        return Detections.of(boxes, species="cattle", scores=scores)

    monkeypatch.setattr(Run, "detect", detect)
    return calls


@pytest.fixture(scope="module")
def flight():
    return Flight(strips=3, photos_per_strip=4, compass_bias_deg=12)


@pytest.fixture(scope="module")
def photos(flight, tmp_path_factory):
    folder, texture = tmp_path_factory.mktemp("vol à 40 m"), ground()
    corners_px = np.float32([(0, 0), (900, 0), (900, 900), (0, 900)])
    for photo, station in enumerate(flight.stations):
        seen_px = flight.project(photo, (corners_px - 450) * (0.2, -0.2)).astype(np.float32)
        picture = np.dstack(
            [cv2.warpPerspective(texture, cv2.getPerspectiveTransform(corners_px, seen_px), SIZE_PX)] * 3
        )
        for animal, centre_px in enumerate(flight.project(photo, HERD_M).astype(int).tolist()):
            cv2.circle(picture, centre_px, 5, (0, 0, 255 if animal else 195), -1)
        place = station.longitude_deg, station.latitude_deg, station.height_m, station.heading_deg
        geotag = Geotag((0, 0), f"2024-05-01T10:00:{station.time_s:02d}", *place, 25)
        (folder / f"DJI_{photo:04d}.JPG").write_bytes(with_geotag(cv2.imencode(".jpg", picture)[1].tobytes(), geotag))
    return folder


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def features(path):
    return json.loads(path.read_bytes())["features"]


def test_each_animal_is_once_on_the_map_and_another_threshold_detects_nothing(
    run, flight, photos, tmp_path, detections
):
    result = command("survey", run, photos, "-o", tmp_path, "--threshold", 0.5)
    assert "cattle: 6, or" in result.output
    animals, summary = features(tmp_path / "animals.geojson"), json.loads((tmp_path / "summary.json").read_bytes())
    places_m = flight.map.to_metres([animal["geometry"]["coordinates"] for animal in animals])
    gaps_m = np.linalg.norm((places_m - places_m.mean(axis=0))[:, None] - (HERD_M - HERD_M.mean(axis=0)), axis=-1)
    assert gaps_m.min(axis=0).max() < 1.5
    assert np.hypot(*places_m.mean(axis=0) - HERD_M.mean(axis=0) - flight.gps_offset_m) < 2
    assert sum(len(animal["properties"]["seen_in"]) for animal in animals) == summary["sightings"] > 30
    assert (summary["photos"], summary["registered_photos"], summary["notes"]) == (12, 12, [])
    footprints = [shapely.geometry.shape(photo["geometry"]) for photo in features(tmp_path / "footprints.geojson")]
    assert all(footprint.exterior.is_ccw for footprint in footprints)
    area_m2 = abs(Geod(ellps="WGS84").geometry_area_perimeter(shapely.union_all(footprints))[0])
    assert summary["area_km2"] * 1e6 == pytest.approx(area_m2, rel=0.001) == pytest.approx(90 * 80, rel=0.1)
    low, high = summary["species"]["cattle"]["density_interval_per_km2"]
    assert low < summary["species"]["cattle"]["density_per_km2"] == pytest.approx(6e6 / area_m2, rel=0.01)
    assert high > 6e6 / area_m2

    first = contents(tmp_path)
    assert "cattle: 5, or" in command("recount", tmp_path, "--threshold", 0.8).output
    assert synthgen.Run(run).survey(photos, tmp_path, threshold=0.5).individuals == 6
    assert (contents(tmp_path), len(detections)) == (first, 12)
    assert "results of `synthgen survey`" in command("predict", run, photos, "-o", tmp_path).output


@pytest.mark.skipif(not shutil.which("ogrinfo"), reason="needs GDAL's programs")
def test_gdal_finds_the_maps_in_the_south_and_west(run, photos, tmp_path):
    command("survey", run, photos, "-o", tmp_path, "--threshold", 0.5)
    for name, kind, count in (("animals", "Point", 6), ("footprints", "Polygon", 12)):
        around = ["-spat", "-56.001", "-33.001", "-55.999", "-32.999"]
        info = subprocess.check_output(["ogrinfo", "-al", "-so", *around, tmp_path / f"{name}.geojson"], text=True)
        assert f"Geometry: {kind}\nFeature Count: {count}\n" in info


def test_shards_give_the_same_survey_and_its_pictures_are_no_photos(run, photos, tmp_path):
    options = "--threshold", 0.5, "--overlays"
    command("survey", run, photos, "-o", tmp_path / "whole", *options)
    assert (
        "shard is done" in command("survey", run, photos, "-o", tmp_path / "parts", "--shard", "0/2", *options).output
    )
    command("survey", run, photos, "-o", tmp_path / "parts", "--shard", "1/2", *options)
    assert features(tmp_path / "parts/animals.geojson") == features(tmp_path / "whole/animals.geojson")
    assert len(list(tmp_path.glob("*/overlays/*"))) == 24
    assert not find_media(tmp_path).photos


def test_missing_tags_are_named_before_any_detecting_and_options_supply_them(run, photos, tmp_path, detections):
    (tmp_path / "in").mkdir()
    for path in photos.iterdir():
        (tmp_path / "in" / path.name).write_bytes(path.read_bytes().replace(b"drone-dji", b"drone-xyz"))
    result = command("survey", run, tmp_path / "in", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert all(option in result.output for option in ("DJI_0000.JPG", "--height-m", "--heading", "--pitch-deg"))
    assert not (detections or (tmp_path / "out").exists())

    Image.new("RGB", (60, 40)).save(tmp_path / "in/team.jpg")
    (tmp_path / "in/broken.jpg").write_bytes(b"?")
    given = "--height-m", 40, "--heading", "track", "--pitch-deg", -90, "--threshold", 0.5
    result = command("survey", run, tmp_path / "in", "-o", tmp_path / "out", *given)
    assert all(words in result.output for words in ("team.jpg states no GPS", "left out: 2", "cattle: 6, or"))
    assert synthgen.recount(tmp_path / "out").individuals == 6


@pytest.mark.parametrize(("crs", "border"), [("EPSG:32721", "alpha"), ("EPSG:4326", "white"), ("EPSG:3857", "nodata")])
def test_a_mosaic_is_read_by_windows(run, tmp_path, monkeypatch, crs, border):
    monkeypatch.setattr(orthomosaic, "CORE_PX", 256)
    monkeypatch.setattr(orthomosaic, "MARGIN_PX", 32)
    picture, centres_px = (
        np.dstack([ground()[:600] // 2 + 20] * 3),
        [(256, 256), (256, 100), (240, 400), (530, 512), (20, 580)],
    )
    for centre_px in centres_px:
        cv2.circle(picture, centre_px, 10, (255, 1, 1), -1)
    picture[:, 720:] = 255 if border == "white" else 0
    bands = np.dstack([picture, 255 * picture.any(axis=2)]).astype(np.uint8) if border == "alpha" else picture
    to_map, geod = Transformer.from_crs("EPSG:4326", crs, always_xy=True), Geod(ellps="WGS84")
    (west, north), east = to_map.transform(-57, -33), to_map.transform(*geod.fwd(-57, -33, 90, 90)[:2])[0]
    south = to_map.transform(*geod.fwd(-57, -33, 180, 60)[:2])[1]
    transform = rasterio.transform.from_bounds(west, south, east, north, 900, 600)
    shape = {"width": 900, "height": 600, "count": bands.shape[2], "dtype": "uint8"}
    nodata = 0 if border == "nodata" else None
    with rasterio.open(
        tmp_path / "map.TIF", "w", "GTiff", crs=crs, transform=transform, nodata=nodata, **shape
    ) as file:
        file.write(np.moveaxis(bands, 2, 0))

    found = synthgen.Run(run).survey(tmp_path / "map.TIF", tmp_path / "out", threshold=0.5)
    assert (found.photos, found.individuals, found.notes) == (12, 5, [])
    assert found.area_km2 * 1e6 == pytest.approx(72 * 60, rel=0.015)
    places_deg = np.array([animal["geometry"]["coordinates"] for animal in features(tmp_path / "out/animals.geojson")])
    places_px = np.column_stack(rasterio.transform.rowcol(transform, *to_map.transform(*places_deg.T), op=float)[::-1])
    assert np.linalg.norm(places_px[:, None] - 0.5 - centres_px, axis=-1).min(axis=0).max() < 0.2
    assert synthgen.recount(tmp_path / "out", threshold=0.95).individuals == 0
    window = read_index(tmp_path / "out").sources[0].name
    review = review_file(tmp_path / "out", tmp_path / "r.json", {window: (True, [("added", "yak", [9, 9, 20, 20])])}, 1)
    assert synthgen.recount(tmp_path / "out", review=review).species["yak"].individuals == 1
    (labelled,) = read_data(tmp_path / "out/labels").images
    assert Image.open(labelled.path).size == labelled.size_px == (288, 288)
    assert (
        "is a map already" in command("survey", run, tmp_path / "map.TIF", "-o", tmp_path / "b", "--height-m", 9).output
    )
