"""Scores behaviours, strides and animations against the plans of a config's flights.

With --pictures, the run tracks the frames that were rendered from that config. Without, nothing is drawn: boxes and the
camera's motion are true, and the keypoints are true ones with the errors that the behaviour model learned from.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import cv2
import numpy as np

from synthgen.animals.bank import Body
from synthgen.blender.process import BlenderProcess
from synthgen.config import find_config, load_config
from synthgen.core.arrays import Floats
from synthgen.core.detections import MIN_POSED_PX, PEAKS, Detections
from synthgen.core.plan import Plan
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.core.stick_figure import PAWS, POINTS
from synthgen.dataset.footage import Footage
from synthgen.dataset.store import scene_folder
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.evaluation.behaviours import behaviour_scores
from synthgen.evaluation.matching import box_overlaps
from synthgen.models.behaviour.network import with_behaviours
from synthgen.models.lifting.grounding import grounded
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import PoseErrors, training_errors
from synthgen.models.run import Run
from synthgen.models.tracking.follow import decoded_together, predict_tracked_crops, track_footage
from synthgen.models.tracking.strides import strides_of
from synthgen.models.tracking.trails import Trail, trails_of
from synthgen.rigging.fit_joints import find_joints
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.world.terrain import terrain_of
from synthgen.workflows.animate import on_rig

ON_GROUND = 0.005  # of the rig's height


@dataclass(frozen=True)
class Walker:
    """What one animal did in each frame."""

    body: Body
    loops: Floats  # of its clip so far
    covered: Floats  # in lengths of its body
    walks: np.ndarray


def true_frames(plan: Plan, library: Library) -> list[TrackedFrame]:
    terrain, frames, before = terrain_of(plan.ground), [], None
    for number, instant in enumerate(plan.instants, 1):
        camera = instant.views[0].camera
        posed = [
            pose_animal(body_of(a, library), a, pose, terrain)
            for a, pose in zip(plan.animals, instant.poses, strict=True)
        ]
        outlines_px = [camera.project(animal.vertices_world_m) for animal in posed]
        animals = Detections.of(
            [[*outline.min(axis=0), *np.ptp(outline, axis=0)] for outline in outlines_px],
            keypoints=[np.column_stack([camera.project(a.keypoints_world_m[:POINTS]), np.ones(POINTS)]) for a in posed],
            track_ids=np.arange(len(posed)) + 1,
            attributes=[{"behaviour": pose.behaviour} for pose in instant.poses],
        )
        ground_m = terrain.surface(posed[0].centre_m[:2] + np.random.default_rng(0).uniform(-4, 4, (30, 2)))
        affine = cv2.estimateAffine2D(*((seen or camera).project(ground_m) for seen in (before, camera)))[0]
        is_whole = ((animals.corners_px >= 0) & (animals.corners_px <= camera.size_px * 2)).all(axis=1)
        frames.append(TrackedFrame(number, instant.time_s, animals[is_whole], np.vstack([affine, [0, 0, 1]])))
        before = camera
    return frames


def walkers(plan: Plan, library: Library) -> Iterator[Walker]:
    for index, animal in enumerate(plan.animals):
        body, poses = body_of(animal, library), [instant.poses[index] for instant in plan.instants]
        steps_m = np.linalg.norm(np.diff([pose.position_m for pose in poses], axis=0), axis=1)
        covered = np.append(0, steps_m.cumsum()) / (body.anatomy.length_m * animal.scale[0])
        walks = np.array([pose.behaviour == "walk" for pose in poses])
        yield Walker(body, np.unwrap([pose.phase for pose in poses], period=1), covered, walks)


def imitated(frames: list[TrackedFrame], errors: PoseErrors, frames_per_s: float) -> list[TrackedFrame]:
    """Each point's second peak is where its twin was found."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for trail in trails_of(frames, np.inf):
        points = errors.imitate(trail.animals.keypoints[None, ..., :2], rng)[0]
        is_first = (np.arange(POINTS) <= ZEBRAPOSE.flip_order)[:, None, None]
        both = np.stack([points, points[:, ZEBRAPOSE.flip_order] * [1, 1, 0.5]], axis=2)
        peaks = np.pad(np.where(is_first, both, both[:, :, ::-1]), ((0, 0), (0, 0), (0, PEAKS - 2), (0, 0)))
        is_large = (trail.animals.lengths_px >= MIN_POSED_PX)[:, None, None]
        animals = trail.animals.with_columns(
            keypoints=np.where(is_large, points, 0), keypoint_peaks=np.where(is_large[..., None], peaks, 0)
        )
        for row, place in enumerate(trail.places.tolist()):
            found[place].append(animals[row])
    posed = (replace(frame, animals=Detections.concatenate(found[place])) for place, frame in enumerate(frames))
    return list(decoded_together(posed, ZEBRAPOSE, frames_per_s))


def followed(trail: Trail, truth: list[TrackedFrame]) -> int | None:
    """The place among the plan's animals of the one that a trail mostly shows."""
    votes: Counter[int] = Counter()
    for place, box in zip(trail.places, trail.animals.boxes_xywh, strict=True):
        animals = truth[place].animals
        votes.update(animals.track_ids[box_overlaps(box[None], animals.boxes_xywh)[0] > 0.5].tolist())
    return votes.most_common(1)[0][0] - 1 if votes else None


def stride_errors(run: Run, trail: Trail, walker: Walker, frames_per_s: float) -> Iterator[tuple[str, float]]:
    times_s = np.arange(len(walker.loops)) / frames_per_s
    for stride in strides_of(trail, run.skeleton or ZEBRAPOSE, frames_per_s):
        loop = min(np.interp(stride.footfall_s, times_s, walker.loops), walker.loops[-1] - 1)
        for name, found, series in (
            ("duration", stride.duration_s, times_s),
            ("length", stride.length, walker.covered),
        ):
            yield f"stride_{name}_answered", found is not None
            if found is not None:
                yield f"stride_{name}_error", abs(found / np.ptp(np.interp([loop, loop + 1], walker.loops, series)) - 1)


def clip_errors(run: Run, trail: Trail, walker: Walker, frames_per_s: float, width_px: int) -> dict[str, float]:
    """A foot counts as planted by its height alone."""
    motion = grounded(Lifter.of(run), trail, run.skeleton or ZEBRAPOSE, frames_per_s, width_px)
    fit, _ = on_rig(find_joints(walker.body.baked), motion)
    anatomy, paws_m = walker.body.anatomy, fit.points_m()[:, PAWS]
    rest_m = fit.joints.points_m(fit.joints.examples_rad[:1])[0, PAWS, 2]
    is_down = paws_m[..., 2] < rest_m + ON_GROUND * anatomy.height_m
    slides_m = np.linalg.norm(np.diff(paws_m[..., :2], axis=0), axis=-1)[is_down[1:] & is_down[:-1]]
    steps_m = np.linalg.norm(np.diff(fit.places_m[:, :2], axis=0), axis=1)
    return {
        "slide": slides_m.mean() / max(steps_m.mean(), 1e-6),
        "planted_share": is_down.mean(),
        "path_error": abs(steps_m.sum() / anatomy.length_m / np.ptp(walker.covered[trail.places]) - 1),
    }


@click.command(help=__doc__)
@click.argument("run_folder", metavar="RUN", type=click.Path(path_type=Path))
@click.argument("config_name", metavar="CONFIG")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="As for `synthgen render`.")
@click.option("--pictures", type=click.Path(path_type=Path), help="What `synthgen render` made of CONFIG.")
@click.option("--walks", is_flag=True, help="Also score the strides and the animation of each animal that walks.")
def main(run_folder: Path, config_name: str, settings: tuple[str, ...], pictures: Path | None, walks: bool) -> None:
    run, config = Run(run_folder), load_config(find_config(config_name), settings)
    with BlenderProcess() as blender:
        library = load_library(config, config_name, blender)
    fps, size_px, sequences, measures = config.sequence.fps, config.image.size, [], defaultdict(list)
    for scene in range(config.scenes):
        plan = plan_scene(config, library, scene)
        truth, animals = true_frames(plan, library), list(walkers(plan, library))
        if pictures:
            footage = Footage(pictures, size_px, fps, tuple(sorted((pictures / scene_folder(scene)).glob("*.jpg"))))
            frames = predict_tracked_crops(run, footage, track_footage(run, footage), ["pose"])
        else:
            frames = imitated(truth, training_errors(run, "behaviour"), fps)
        frames = list(with_behaviours(run, frames, fps))
        sequences.append(([frame.animals for frame in truth], [frame.animals for frame in frames]))
        for trail in trails_of(frames) if walks else ():
            index = followed(trail, truth)
            if index is not None and animals[index].walks.all() and np.ptp(animals[index].loops[trail.places]) > 1:
                errors = clip_errors(run, trail, animals[index], fps, size_px[0]).items()
                for name, error in (*errors, *stride_errors(run, trail, animals[index], fps)):
                    measures[name].append(error)
    means = {name: {"mean": round(float(np.mean(values)), 3), "of": len(values)} for name, values in measures.items()}
    sightings = sum(len(animals) for truth, _ in sequences for animals in truth)
    click.echo(json.dumps({"sightings": sightings} | behaviour_scores(sequences) | means))


if __name__ == "__main__":
    main()
