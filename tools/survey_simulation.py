"""Surveys with no rendering: how often the density's interval holds the truth, and what a long flight costs.

python tools/survey_simulation.py coverage --surveys 200
python tools/survey_simulation.py scale --photos 2000
"""

import resource
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import click
import numpy as np
import shapely
from scipy.spatial import KDTree

from synthgen.core.camera import Camera, look_along
from synthgen.core.detections import ANY_SPECIES, Detections
from synthgen.core.geography import LocalMap
from synthgen.core.output import claim
from synthgen.dataset.detection_store import DetectionStore, Index, Piece, Source, StoredFrame
from synthgen.dataset.labels import NO_SKELETON, Category
from synthgen.survey import landmarks
from synthgen.survey.density import M2_PER_KM2, cut_into_plots, estimate_density
from synthgen.survey.mapping import SurveyMap, map_photos
from synthgen.survey.tags import Station
from synthgen.survey.ties import LandmarksOf
from synthgen.workflows.results.folder import Steps
from synthgen.workflows.results.survey import write_survey

SIZE_PX, FOCAL_PX, HEIGHT_M, SPEED_M_S = (320, 240), 228.0, 40.0, 6.0
ANIMAL_M, HERD_SIZE, HERD_SPREAD_M, WALK_M_S, BOUT_S = 2.0, 8, 8.0, 1.1, 60.0
MARGIN_M = 100.0  # animals live beyond the flight too, and walk in and out of it


@dataclass
class Flight:
    """Strips that run north and south, over herds that stand and walk by turns. Tags err as in `cattle_survey`."""

    strips: int = 5
    photos_per_strip: int = 7
    overlap: float = 0.7
    animals_per_km2: float = 4000
    walking_share: float = 0.25
    compass_bias_deg: float = 3.0
    place_deg: tuple[float, float] = (-56.0, -33.0)
    seed: int = 0

    def __post_init__(self) -> None:
        self.rng, self.map = np.random.default_rng(self.seed), LocalMap(*self.place_deg)
        self.cameras: list[Camera] = []
        self.stations: list[Station] = []
        self._fly()
        self.reach_m = np.abs([camera.position_m[:2] for camera in self.cameras]).max(axis=0) + MARGIN_M
        self.animals: list[tuple[np.ndarray, np.ndarray]] = []  # in each photo: who is there, and where
        self._roam()

    def _fly(self) -> None:
        rng, time_s = self.rng, 0.0
        across_m, along_m = np.array(SIZE_PX) * HEIGHT_M / FOCAL_PX * (1 - self.overlap)
        self.gps_offset_m, height_bias_m = rng.normal(0, 2.1, 2), rng.normal(0, 1)
        for strip in range(self.strips):
            for photo in range(self.photos_per_strip):
                north_m = (photo - (self.photos_per_strip - 1) / 2) * along_m * (-1) ** strip
                position_m = np.array([(strip - (self.strips - 1) / 2) * across_m, north_m, HEIGHT_M])
                heading_deg, time_s = 180.0 * (strip % 2), time_s + along_m / SPEED_M_S
                angles_rad = np.radians(rng.normal([90 - heading_deg, 90, 0], 0.5))
                self.cameras.append(look_along(position_m, *angles_rad, FOCAL_PX, SIZE_PX))
                stated_deg = self.map.to_degrees(position_m[:2] + self.gps_offset_m + rng.normal(0, 2.1, 2))
                stated = HEIGHT_M + rng.normal(height_bias_m, 0.3), heading_deg + rng.normal(self.compass_bias_deg, 1)
                self.stations.append(Station(SIZE_PX, int(time_s), *stated_deg.tolist(), *stated, -90, 0, FOCAL_PX))
            time_s += 4

    def _roam(self) -> None:
        rng = self.rng
        herds = rng.poisson(4 * self.reach_m.prod() / M2_PER_KM2 * self.animals_per_km2 / HERD_SIZE)
        herd = np.arange(herds).repeat(rng.poisson(HERD_SIZE, herds))
        places_m = rng.uniform(-self.reach_m, self.reach_m, (herds, 2))[herd]
        places_m += rng.normal(0, HERD_SPREAD_M, places_m.shape)
        headings, walking = rng.uniform(0, 2 * np.pi, herds), rng.uniform(size=herds) < self.walking_share
        steps_s = np.diff([station.time_s for station in self.stations], prepend=0)
        for camera, step_s in zip(self.cameras, steps_s, strict=True):
            headings += rng.normal(0, 0.08 * np.sqrt(step_s), herds)
            changes = rng.uniform(size=herds) < step_s / BOUT_S
            walking = np.where(changes, rng.uniform(size=herds) < self.walking_share, walking)
            velocities_m_s = WALK_M_S * walking[:, None] * np.column_stack([np.cos(headings), np.sin(headings)])
            places_m += step_s * velocities_m_s[herd] + rng.normal(0, 0.08 * np.sqrt(step_s), places_m.shape)
            places_m = (places_m + self.reach_m) % (2 * self.reach_m) - self.reach_m
            shown = self.shown(camera, places_m)
            self.animals.append((shown, places_m[shown]))

    @property
    def individuals(self) -> int:
        """Those that any photo shows."""
        return len(np.unique(np.concatenate([shown for shown, _ in self.animals])))

    def boxes(self, photo: int, found_share: float = 1.0) -> Detections:
        centres_px = self.project(photo, self.animals[photo][1])
        side_px = ANIMAL_M * FOCAL_PX / HEIGHT_M
        boxes = np.column_stack([centres_px - side_px / 2, np.full_like(centres_px, side_px)])
        return Detections.of(boxes, scores=0.9)[self.rng.uniform(size=len(boxes)) < found_share]

    def project(self, photo: int, points_m: np.ndarray) -> np.ndarray:
        return self.cameras[photo].project(np.pad(points_m, ((0, 0), (0, 1))))

    def surveyed(self, found_share: float = 1.0) -> SurveyMap:
        animals = [self.boxes(photo, found_share) for photo in range(len(self.cameras))]
        return map_photos(self.stations, animals, self.made_up_landmarks(80))

    def made_up_landmarks(self, landmarks_per_photo: int) -> LandmarksOf:
        """A quarter of a photo's are like none in any other."""
        per_m2 = landmarks_per_photo / (np.prod(SIZE_PX) * (HEIGHT_M / FOCAL_PX) ** 2)
        spots_m = self.rng.uniform(-self.reach_m, self.reach_m, (int(4 * self.reach_m.prod() * per_m2), 2))
        descriptors, tree = self.rng.integers(256, size=(len(spots_m), 32), dtype=np.uint8), KDTree(spots_m)

        def landmarks_of(photo: int) -> np.ndarray:
            near = np.array(tree.query_ball_point(self.cameras[photo].position_m[:2], HEIGHT_M))
            rows = near[self.shown(self.cameras[photo], spots_m[near])]
            marks = np.zeros(len(rows), landmarks.LANDMARK)
            marks["point_px"] = self.project(photo, spots_m[rows]) + self.rng.normal(0, 0.5, (len(rows), 2))
            marks["descriptor"] = descriptors[rows]
            marks["descriptor"][::4] = self.rng.integers(256, size=marks["descriptor"][::4].shape)
            return marks

        return landmarks_of

    @staticmethod
    def shown(camera: Camera, points_m: np.ndarray) -> np.ndarray:
        points_px = camera.project(np.pad(points_m, ((0, 0), (0, 1))))
        return np.flatnonzero(((points_px > 0) & (points_px < SIZE_PX)).all(axis=1))


def counted(found: SurveyMap) -> list:
    return [animal for animal in found.individuals if animal.is_confirmed]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--surveys", default=200)
@click.option("--overlap", default=0.7)
def coverage(surveys: int, overlap: float) -> None:
    """Each survey has its own density, and a detector that misses 5 to 40% of the boxes."""
    rng, rows = np.random.default_rng(1), []
    for seed in range(3000, 3000 + surveys):
        flight = Flight(overlap=overlap, animals_per_km2=rng.uniform(1000, 5000), seed=seed)
        found = flight.surveyed(found_share=rng.uniform(0.6, 0.95))
        covered = shapely.union_all(found.footprints)
        density = estimate_density(counted(found), cut_into_plots(covered))
        low, high = density.density_interval_per_km2
        truths = flight.animals_per_km2, flight.individuals / covered.area * M2_PER_KM2
        rows.append([*(low <= truth <= high for truth in truths), density.density_per_km2, *truths])
    holds_region, holds_flown, estimate, region, flown = np.mean(rows, axis=0)
    print(
        f"The interval holds the region's density in {holds_region:.1%}, and the flown ground's in {holds_flown:.1%}."
    )
    print(f"Mean estimate over mean truth: {estimate / region:.3f} and {estimate / flown:.3f}.")


@main.command()
@click.option("--photos", default=2000)
def scale(photos: int) -> None:
    """All that follows detection, from the stored pieces to the files, with as many landmarks as a real photo has."""
    flight = Flight(strips=round(photos / 50), photos_per_strip=50)
    landmarks_of, sources = flight.made_up_landmarks(landmarks.COUNT), []
    with tempfile.TemporaryDirectory() as folder, claim(Path(folder), "survey") as output:
        for photo, station in enumerate(flight.stations):
            capture = {
                "time": (datetime(2024, 5, 1) + timedelta(seconds=station.time_s)).isoformat(),
                "longitude_deg": station.longitude_deg,
                "latitude_deg": station.latitude_deg,
                "height_above_takeoff_m": station.height_m,
                "gimbal_yaw_deg": station.heading_deg,
                "gimbal_pitch_deg": station.pitch_deg,
                "focal_length_px": station.focal_px,
            }
            frames = (StoredFrame(SIZE_PX, flight.boxes(photo, found_share=0.85)),)
            sources.append(Source(f"{photo}.jpg", f"{photo}.jpg", 0, f"{photo:024x}", f"{photo}.jpg"))
            piece = Piece(frames, capture=capture, landmarks=landmarks.to_text(landmarks_of(photo)))
            DetectionStore(output.path).write(sources[-1], 0, piece)
        categories = (Category(1, ANY_SPECIES, NO_SKELETON),)
        index = Index("survey", "", "", 0.5, categories, NO_SKELETON, tuple(sources), (), overlays=False)
        started_s = time.process_time()
        survey = write_survey(output, index, Steps(0, lambda done, total: None))
    print(
        f"{survey.photos} photos, {survey.sightings} sightings, {survey.individuals} counted of {flight.individuals}: "
        f"{time.process_time() - started_s:.0f} CPU-seconds, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at most."
    )


if __name__ == "__main__":
    main()
