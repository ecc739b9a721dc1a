"""`synthgen animate`: one animal's motion in a video, as a clip on a rig."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from synthgen.animals.bank import load_bodies
from synthgen.animals.builtin import builtin_species
from synthgen.animals.model_writer import WRITTEN_SUFFIXES, write_animal
from synthgen.assets.manifest import SUFFIXES, resolve
from synthgen.blender.model import MODEL_SUFFIXES, WORLD_FROM_BODY
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Bools, Pixels
from synthgen.core.detections import ANY_SPECIES, MIN_POSED_PX, Detections
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import refuse_existing
from synthgen.core.skeleton import LEGS, ZEBRAPOSE
from synthgen.core.stick_figure import leg_length
from synthgen.core.tables import csv_writer
from synthgen.dataset.footage import Footage, open_footage
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.evaluation.matching import box_overlaps
from synthgen.media.video import write_video
from synthgen.models.lifting.grounding import GroundedMotion, grounded
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.run import Run
from synthgen.models.tracking.follow import predict_tracked_crops, track_footage
from synthgen.models.tracking.trails import trails_of
from synthgen.report.animation_preview import side_by_side
from synthgen.rigging.fit import SMOOTHING_S, Fit, fit_rig
from synthgen.rigging.fit_joints import Joints, find_joints
from synthgen.rigging.footwork import walked

MAX_FRAMES = 20_000
# Slower footage gets keys between its frames.
SLOWEST_KEYED_FPS, KEYED_FPS = 23.0, 30.0
COAT_PX = 1024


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
    fit: Fit  # at the clip's keys
    planted: Bools  # (F, 4) the feet that are held on the ground, in the order of LEGS
    track_id: int
    other_track_ids: tuple[int, ...]
    species: str
    first_frame: int  # of the footage, from 1
    last_frame: int
    is_species_guessed: bool  # from its proportions, to choose a rig


def joints_path(output: Path) -> Path:
    return output.with_suffix(".joints.csv")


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
        if not animal and not set(run.categories) & {*builtin_species(), ANY_SPECIES}:
            raise _no_builtin(run.categories[0])
        output.parent.mkdir(parents=True, exist_ok=True)
        tracked = track_footage(run, footage, options.animal_px, options.threshold, step)
        sightings = Detections.concatenate([frame.animals for frame in tracked])
        track_id = _chosen(sightings, options.track, source)
        species = str(sightings.species[sightings.track_ids == track_id][0])
        if not animal and species not in (*builtin_species(), ANY_SPECIES):
            raise _no_builtin(species)
        posed = _posed(run, footage, tracked, track_id, step)
        (trail,) = trails_of(posed, longest_gap_s=np.inf)
        motion = grounded(lifter, trail, run.models["pose"].keypoints, footage.frames_per_s, footage.size_px[0])

        is_guessed = not animal and species == ANY_SPECIES
        if is_guessed:
            species = lifter.likest_species(motion.joints, builtin_species())
        animal = animal or _load_animal(species, blender)
        fit, planted = on_rig(find_joints(animal), motion, options.smoothing_s)
        write_animal(replace(animal, clips=(fit.clip(output.stem),)), output, blender, 1 / fit.times_s[1])
    _write_joints(joints_path(output), fit, planted, posed[0].time_s)

    if options.preview:

        def filmed() -> Iterator[tuple[Pixels, Detections]]:
            for seen, frame in zip(posed, footage.frames(posed[0].number - 1), strict=False):
                step()
                yield frame.pixels, seen.animals

        times_s = np.array([frame.time_s - posed[0].time_s for frame in posed])
        cameras_deg = motion.cameras_deg.take((times_s * footage.frames_per_s).round().astype(int), axis=0, mode="clip")
        pictures = side_by_side(filmed(), run.skeleton, fit.at(times_s), cameras_deg)
        write_video(preview_path(output), pictures, footage.frames_per_s)
    other_ids = tuple(np.setdiff1d(sightings.track_ids, track_id).tolist())
    return Animation(fit, planted, track_id, other_ids, species, posed[0].number, posed[-1].number, is_guessed)


@threadpool_limits.wrap(1)  # on a busy machine, BLAS's threads make many small solves far slower
def on_rig(joints: Joints, motion: GroundedMotion, smoothing_s: float = SMOOTHING_S) -> tuple[Fit, Bools]:
    """The clip's keys, and which feet are held in each (F, 4)."""
    frames_per_s = motion.footing.frames_per_s
    fit = fit_rig(joints, motion.joints, frames_per_s, smoothing_s)
    fit = fit.keyed(frames_per_s if frames_per_s >= SLOWEST_KEYED_FPS else KEYED_FPS)
    frames = fit.times_s * frames_per_s
    # A stride is as long as the legs make it, whatever the rest of the rig is like.
    m_per_stick = leg_length(joints.points_m(joints.examples_rad[:1])) / leg_length(motion.joints)
    speeds_m_s = m_per_stick * np.interp(frames, np.arange(len(motion.speeds)), motion.speeds)
    return walked(fit, speeds_m_s, motion.footing.planted(frames))


def _write_joints(path: Path, fit: Fit, planted: Bools, start_s: float) -> None:
    """A row for each key, in the axes that the model has in Blender."""
    points_m = (fit.points_m() @ WORLD_FROM_BODY[:3, :3].T).reshape(len(planted), -1).round(4)
    names = (f"{name}_{axis}_m" for name in ZEBRAPOSE.names for axis in "xyz")
    with atomic_write(path) as partial, csv_writer(partial) as write_row:
        write_row(("time_s", "video_time_s", *(f"{leg}_planted" for leg in LEGS), *names))
        for time_s, feet, points in zip(fit.times_s.tolist(), planted.astype(int), points_m, strict=True):
            write_row((round(time_s, 4), round(start_s + time_s, 4), *feet.tolist(), *points.tolist()))


def _check_outputs(source: Path, output: Path, options: Options) -> None:
    if output.suffix.lower() not in WRITTEN_SUFFIXES:
        raise UserError(f"{output}: the name must end in {' or '.join(WRITTEN_SUFFIXES)}.")
    paths = [output, joints_path(output), *([preview_path(output)] if options.preview else [])]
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


def _posed(
    run: Run, footage: Footage, tracked: list[TrackedFrame], track_id: int, step: Callable[[], None]
) -> list[TrackedFrame]:
    """The frames from the track's first pose to its last, with that animal alone."""

    def with_neighbours(animals: Detections) -> Detections:
        """Those that it overlaps are posed too, so that their points are not taken for its own."""
        own = animals[animals.track_ids == track_id]
        return animals[np.flatnonzero(box_overlaps(animals.boxes_xywh, own.boxes_xywh).any(axis=1))]

    large = [(frame.animals.track_ids == track_id) & (frame.animals.lengths_px >= MIN_POSED_PX) for frame in tracked]
    first, *_, last = np.flatnonzero([rows.any() for rows in large])
    near = [replace(frame, animals=with_neighbours(frame.animals)) for frame in tracked[first : last + 1]]
    posed = predict_tracked_crops(run, footage, near, ["pose"], step)
    return [replace(frame, animals=frame.animals[frame.animals.track_ids == track_id]) for frame in posed]
