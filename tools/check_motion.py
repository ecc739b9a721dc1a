"""Checks every body of every built-in species in every clip, as scenes pose it: bent, scaled and on rough ground.

Prints the worst values of each species, and fails if any is past its limit.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import click
import numpy as np
import trimesh
import yaml
from scipy.spatial import KDTree

from synthgen.animals.bank import Body
from synthgen.animals.builtin import builtin_species
from synthgen.blender.process import BlenderProcess
from synthgen.config import Config, load_config
from synthgen.core.animal import BASIC_ROLES, basic_role
from synthgen.core.arrays import Floats
from synthgen.core.plan import Plan
from synthgen.core.skeleton import LEGS, POINT
from synthgen.scene.herds.behaviours import Activity, ways_to
from synthgen.scene.herds.placement import draw_animal, draw_pose
from synthgen.scene.herds.room import MAX_SLOPE
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import PosedAnimal, body_of, pose_animal
from synthgen.scene.world.terrain import Terrain, terrain_of

# Lengths with no unit are shares of the height at the withers.
LIMITS = {
    "foot_gap_m": 0.03,  # from the lowest skin of a planted foot to the ground, above it or below
    "hovering_m": 0.03,  # from the ground to the lowest skin, in clips that never leave it
    "label_error_m": 0.001,  # from a keypoint to the mean of its vertices
    "off_skin": 0.15,  # from a keypoint to the nearest vertex, but for the two that lie amid the neck
    "crossed": 0,  # poses whose left paw is right of the right one
    "buried": 0.1,  # how far any skin sinks into the ground, unless the animal lies or sits
    "torn": 0.2,  # how much longer than at rest an edge of the mesh grows
    "stray_bones": 0,  # bones that bending or leg IK would move with another part than their own
    "collisions": 0,  # pairs of meshes in a crowded herd
}
NECK_POINTS = [POINT["neck_start"], POINT["neck_end"]]
PART_OF_BONE = {"head": "head", "trunk": "head", "ear": "head", "tail": "tail", "hoof": "leg", "pastern": "leg"}


def stray_bones(body: Body) -> int:
    anatomy = body.anatomy
    legs = [bones for leg in anatomy.legs for bones in (leg.upper_bones, leg.lower_bones)]
    found = {"head": anatomy.head_bones, "tail": anatomy.tail_bones, "leg": np.concatenate(legs)}
    strays = 0
    for bone, name in enumerate(body.baked.bone_names):
        own = next((PART_OF_BONE[word] for word in name.split("_") if word in PART_OF_BONE), None)
        taken_for = {part for part, bones in found.items() if bone in bones}
        # The root of a tail may stay with the rump.
        if own and body.baked.weights[:, bone].any() and taken_for != {own} and (taken_for or own != "tail"):
            strays += 1
    return strays


def measure_pose(posed: PosedAnimal, terrain: Terrain) -> dict[str, float]:
    baked, height_m, vertices_m = posed.body.baked, posed.body.anatomy.height_m, posed.vertices_world_m
    above_m = vertices_m[:, 2] - terrain.height_at(vertices_m[:, :2])
    gaps_m = [
        abs(above_m[baked.weights[:, baked.bone_names.index(f"{leg}_hoof")] > 0.5].min())
        for leg, planted in zip(LEGS, posed.stance.planted, strict=True)
        if planted
    ]
    leftward_m = posed.keypoints_world_m @ posed.stance.world_from_body[:3, 1]
    left, right = ([POINT[f"{side}_{end}_paw"] for end in ("front", "back")] for side in ("left", "right"))
    start, end = baked.mesh.triangles[:, :2].T
    now_m, rest_m = (np.linalg.norm(at[start] - at[end], axis=1) for at in (vertices_m, baked.mesh.vertices_m))
    kind = basic_role(posed.pose.behaviour)
    return {
        "foot_gap_m": max(gaps_m, default=0),
        "hovering_m": 0 if kind in ("trot", "gallop") else above_m.min(),
        "label_error_m": np.linalg.norm(baked.keypoints(vertices_m) - posed.keypoints_world_m, axis=1).max(),
        "off_skin": KDTree(vertices_m).query(np.delete(posed.keypoints_world_m, NECK_POINTS, axis=0))[0].max()
        / height_m,
        "crossed": float((leftward_m[left] < leftward_m[right]).any()),
        "buried": 0 if kind == "lie" else -above_m.min() / height_m,
        "torn": (now_m - rest_m).max() / height_m,
    }


def collide(first: Floats, second: Floats) -> bool:
    """Two sets of triangles (T, 3, 3). Only those inside the other's box can, which spares most of the work."""
    manager = trimesh.collision.CollisionManager()
    for name, (own, other) in enumerate(((first, second), (second, first))):
        inside = (own.max(axis=1) >= other.min(axis=(0, 1))) & (own.min(axis=1) <= other.max(axis=(0, 1)))
        near = own[inside.all(axis=1)].reshape(-1, 3)
        if not len(near):
            return False
        manager.add_object(str(name), trimesh.Trimesh(near, np.arange(len(near)).reshape(-1, 3), process=False))
    return bool(manager.in_collision_internal())


def collisions(plan: Plan, library: Library) -> int:
    terrain, poses = terrain_of(plan.ground), zip(plan.animals, plan.instants[-1].poses, strict=True)
    herd = [pose_animal(body_of(animal, library), animal, pose, terrain) for animal, pose in poses]
    return sum(
        collide(*(posed.vertices_world_m[posed.body.baked.mesh.triangles] for posed in (first, second)))
        for first, second in combinations(herd, 2)
        if np.linalg.norm(first.centre_m - second.centre_m) < first.radius_m + second.radius_m
    )


def crowded(animal: str, camera: dict[str, object]) -> Config:
    settings = {
        "herds": [{"animal": animal, "count": 10, "spacing": 0.3, "touching_share": 0.5, "with_mother_share": 1}],
        "cameras": [camera],
        "world": {"relief_m": 2},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crowded.yaml")
        path.write_text(yaml.safe_dump(settings))
        return load_config(path, [])


def measurements(animal: str, poses: int, blender: BlenderProcess) -> Iterator[tuple[str, dict[str, float]]]:
    """Each with the place where it was taken."""
    still = crowded(animal, {"kind": "aerial", "views": 1})
    library = load_library(still, animal, blender)
    stock, rng = library.herds[0], np.random.default_rng(0)
    terrain = terrain_of(plan_scene(still, library, 0).ground)
    for body in stock.bodies:
        yield body.name, {"stray_bones": stray_bones(body)}
        for clip in body.baked.clips:
            alone = replace(stock, bodies=(body,), activities=(tuple(ways_to(body, clip.name)),))
            for step in range(poses):
                individual = draw_animal(0, still.herds[0], alone, rng)
                pose = draw_pose(individual, still.herds[0], alone, dict.fromkeys(BASIC_ROLES, 1.0), rng)
                place_m = next(p for p in rng.uniform(-25, 25, (999, 2)) if terrain.slope_at(p) < MAX_SLOPE)
                pose = replace(pose, position_m=tuple(place_m), heading_rad=rng.uniform(0, 7), phase=step / poses)
                yield f"{body.name} {clip.name}", measure_pose(pose_animal(body, individual, pose, terrain), terrain)

    mixed = replace(library, herds=(replace(stock, activities=tuple(every_way(body) for body in stock.bodies)),))
    for scene in range(2):
        yield f"{animal} still {scene}", {"collisions": collisions(plan_scene(still, mixed, scene), mixed)}
    flight = crowded(animal, {"kind": "flight", "views": 20})
    yield f"{animal} flight", {"collisions": collisions(plan_scene(flight, library, 0), library)}


def every_way(body: Body) -> tuple[Activity, ...]:
    return tuple(way for clip in body.baked.clips for way in ways_to(body, clip.name))


def worst(animal: str, poses: int, blender: BlenderProcess) -> dict[str, tuple[float, str]]:
    """The greatest value of each measure, and its place."""
    found = dict.fromkeys(LIMITS, (0.0, ""))
    for place, values in measurements(animal, poses, blender):
        found |= {name: max(found[name], (float(value), place)) for name, value in values.items()}
    return found


@click.command(help=__doc__)
@click.argument("animals", nargs=-1)
@click.option("--poses", default=8, help="For each body and clip.")
def main(animals: tuple[str, ...], poses: int) -> None:
    failed = False
    print(f"{'':14}", *(f"{name:>13}" for name in LIMITS))
    with BlenderProcess() as blender:
        for animal in animals or (*builtin_species(), "animal"):
            found = worst(animal, poses, blender)
            print(f"{animal:14}", *(f"{value:13.3f}" for value, _ in found.values()), flush=True)
            for name, (value, place) in found.items():
                if value > LIMITS[name]:
                    print(f"  {place}: {name} is past its limit of {LIMITS[name]}", flush=True)
                    failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
