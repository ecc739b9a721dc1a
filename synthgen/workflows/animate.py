"""`synthgen animate`: one animal's motion in a video, as a clip on a rig."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import binary_dilation, gaussian_filter1d

from synthgen.animals.bank import load_bodies
from synthgen.animals.builtin import builtin_species
from synthgen.animals.model_writer import WRITTEN_SUFFIXES, write_animal
from synthgen.assets.manifest import SUFFIXES, resolve
from synthgen.blender.model import MODEL_SUFFIXES
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.errors import UserError
from synthgen.core.output import refuse_existing
from synthgen.core.stick_figure import POINTS, headings_rad, turned
from synthgen.dataset.footage import Footage, open_footage
from synthgen.media.video import write_video
from synthgen.models.lifting.lifter import Lifted, Lifter, in_our_order
from synthgen.models.run import Run
from synthgen.models.tracking.follow import predict_tracked_crops, track_footage
from synthgen.report.animation_preview import side_by_side
from synthgen.rigging.fit import SMOOTHING_S, Fit, fit_rig
from synthgen.rigging.fit_joints import find_joints

MAX_FRAMES = 20_000
# Slower footage gets keys between its frames.
SLOWEST_KEYED_FPS, KEYED_FPS = 23.0, 30.0
COAT_PX = 1024
TILT_SMOOTHING_S = 0.7
# The lifter bridges this many frames on each side of a gap. The rest of it is interpolated.
BRIDGED_FRAMES = 2


@dataclass(frozen=True)
class Options:
    animal: str | None = None  # a name or a rig file; by default the built-in of the species that is found
    track: int | None = None
    fps: float | None = None
    every: int = 1
    animal_px: float | None = None
    threshold: float | None = None
    smoothing_s: float = SMOOTHING_S
    preview: bool = True
    overwrite: bool = False


@dataclass(frozen=True)
class Animation:
    fit: Fit
    track_id: int
    other_track_ids: tuple[int, ...]
    species: str
    frames: range  # of the footage, from 0
    keys_per_s: float


def preview_path(output: Path) -> Path:
    return output.with_suffix(".preview.mp4")


def animate(
    run_folder: Path,
    source: Path,
    output: Path,
    options: Options = Options(),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Animation:
    _check_outputs(source, output, options)
    run, footage = Run(run_folder), open_footage(source, options.fps, options.every)
    if footage.frame_count > MAX_FRAMES:
        raise UserError(
            f"{source} has {footage.frame_count:,} frames; the most is {MAX_FRAMES:,}. Cut it, or use --every."
        )
    if lacking := [task for task in ("detector", "pose", "lifter") if task not in run.models]:
        raise UserError(f"{run_folder} has no {lacking[0]} model. Train one into it with --task {lacking[0]}.")
    lifter, steps = Lifter.of(run), count(1)
    run.network("pose")

    def step() -> None:
        on_progress(next(steps), footage.frame_count * (3 if options.preview else 2))

    with BlenderProcess() as blender:
        # A rig that is at fault is better found before the video is watched.
        animal = _load_animal(options.animal, blender) if options.animal else None
        if not animal and not set(run.categories) & set(builtin_species()):
            raise _no_builtin(run.categories[0])
        output.parent.mkdir(parents=True, exist_ok=True)
        tracked = track_footage(run, footage, options.animal_px, options.threshold, step)
        sightings = Detections.concatenate(tracked)
        track_id = _chosen(sightings, options.track, source)
        species = str(sightings.species[sightings.track_ids == track_id][0])
        if not animal and species not in builtin_species():
            raise _no_builtin(species)
        animal = animal or _load_animal(species, blender)

        frames, posed = _poses(run, footage, [animals[animals.track_ids == track_id] for animals in tracked], step)
        points_px = np.array([_points_px(animals, run) for animals in posed])
        joints, cameras_deg = upright_joints(
            lifter.lift(points_px), points_px[..., 2].max(axis=1) > 0, footage.frames_per_s
        )
        fit = fit_rig(find_joints(animal), joints, footage.frames_per_s, options.smoothing_s)
        keys_per_s = footage.frames_per_s if footage.frames_per_s >= SLOWEST_KEYED_FPS else KEYED_FPS
        write_animal(replace(animal, clips=(fit.clip(output.stem, keys_per_s),)), output, blender, keys_per_s)

    if options.preview:

        def filmed() -> Iterator[tuple[Pixels, Detections]]:
            for animals, frame in zip(posed, islice(footage.frames(), frames.start, None), strict=False):
                step()
                yield frame.pixels, animals

        pictures = side_by_side(filmed(), run.skeleton, animal, fit.bones_at(fit.times_s), cameras_deg)
        write_video(preview_path(output), pictures, footage.frames_per_s)
    other_ids = tuple(np.setdiff1d(sightings.track_ids, track_id).tolist())
    return Animation(fit, track_id, other_ids, species, frames, keys_per_s)


def upright_joints(lifted: Lifted, seen: Bools, frames_per_s: float) -> tuple[Floats, Floats]:
    """The joints with +Z up, facing +X on the whole, and the camera's azimuth and elevation (T, 2) in degrees.

    The camera is taken not to circle the animal: if it does, the animal turns instead.
    """
    known = np.flatnonzero(binary_dilation(seen, iterations=BRIDGED_FRAMES))
    joints_cam, up = (
        make_interp_spline(known, series[known], k=1)(range(len(seen))) for series in (lifted.joints_cam, lifted.up_cam)
    )
    up = gaussian_filter1d(up, TILT_SMOOTHING_S * frames_per_s, axis=0)
    up /= np.linalg.norm(up, axis=1, keepdims=True)
    right = [1, 0, 0] - up[:, :1] * up
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    joints = joints_cam @ np.stack([right, np.cross(up, right), up], axis=2)
    heading_rad = np.full(len(seen), np.median(headings_rad(joints)))
    return turned(joints, -heading_rad), np.degrees(np.column_stack([-np.pi / 2 - heading_rad, np.arcsin(-up[:, 2])]))


def _check_outputs(source: Path, output: Path, options: Options) -> None:
    if output.suffix.lower() not in WRITTEN_SUFFIXES:
        raise UserError(f"{output}: the name must end in {' or '.join(WRITTEN_SUFFIXES)}.")
    paths = [output, preview_path(output)] if options.preview else [output]
    for path in paths:
        if path.is_dir() or path.resolve() == source.resolve():
            raise UserError(
                f"{path} is {'a folder' if path.is_dir() else 'the video itself'}. Choose another name with -o."
            )
    refuse_existing(paths, options.overwrite)


def _no_builtin(species: str) -> UserError:
    return UserError(
        f"There is no built-in {species}. Give --animal a rig file or one of: {', '.join(builtin_species())}."
    )


def _load_animal(name: str, blender: BlenderProcess) -> BakedAnimal:
    is_file = Path(name).suffix.lower() in (*SUFFIXES["animal"], *MODEL_SUFFIXES)
    (asset,) = resolve(str(Path(name).absolute()) if is_file else name, "animal")
    body = load_bodies(asset.path, blender)[0]
    if is_file or name.lower() not in builtin_species():
        return body.baked
    mesh = body.baked.mesh
    coat = replace(mesh.materials[0], texture=body.paint(0, COAT_PX))
    return replace(body.baked, mesh=replace(mesh, materials=(coat, *mesh.materials[1:])))


def _chosen(sightings: Detections, wanted: int | None, source: Path) -> int:
    """By default the animal that is largest and surest for longest."""
    large_frames = np.bincount(sightings.track_ids, sightings.lengths_px >= MIN_POSED_PX)
    usable = np.flatnonzero(large_frames >= 2).tolist()
    if not usable:
        raise UserError(
            f"{source}: no animal of {MIN_POSED_PX} pixels or more could be followed. "
            "Try a lower --threshold, or a run that was trained on this species."
        )
    if wanted is not None and wanted not in usable:
        raise UserError(f"{source} has no track {wanted} to animate. It has: {', '.join(map(str, usable))}.")
    prominence = np.bincount(sightings.track_ids, sightings.lengths_px * sightings.scores)
    return wanted or usable[prominence[usable].argmax()]


def _poses(
    run: Run, footage: Footage, track: list[Detections], step: Callable[[], None]
) -> tuple[range, list[Detections]]:
    """The frames from the track's first pose to its last, and the animal in each, if it is there."""
    end = max(number for number, animals in enumerate(track) if len(animals)) + 1
    posed = predict_tracked_crops(run, footage, track[:end], ["pose"], step)
    numbers = [number for number, animals in enumerate(posed) if animals.has_pose.any()]
    return range(numbers[0], numbers[-1] + 1), posed[numbers[0] : numbers[-1] + 1]


def _points_px(animals: Detections, run: Run) -> Floats:
    if not animals.has_pose.any():
        return np.zeros((POINTS, 3))
    return in_our_order(animals.keypoints[0], run.models["pose"].keypoints)
