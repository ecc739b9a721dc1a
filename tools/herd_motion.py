"""Measures simulated herds: intersections, hoof slide, and what the simulation costs as the herd grows."""

import json
import time

import click
import numpy as np
import trimesh
from scipy.spatial import KDTree

from synthgen.blender.process import BlenderProcess
from synthgen.config import find_config, load_config
from synthgen.core.plan import Plan
from synthgen.scene.herds.placement import tallest_m
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import PosedAnimal, body_of, pose_animal
from synthgen.scene.world.props import obstacles_of
from synthgen.scene.world.terrain import terrain_of


def posed(plan: Plan, library: Library, instant: int, index: int) -> PosedAnimal:
    animal = plan.animals[index]
    return pose_animal(body_of(animal, library), animal, plan.instants[instant].poses[index], terrain_of(plan.ground))


def intersections(plan: Plan, library: Library, height_m: float, every: int, closest: int) -> tuple[int, int]:
    """Of the meshes of the closest pairs, and of the animals closest to props, at sampled instants."""
    obstacles = obstacles_of(plan.props, library.props, terrain_of(plan.ground))
    props_m, radii_m = obstacles.bases_m[:, :2], obstacles.footprints_m(height_m)
    bodies = trunks = 0
    for instant in range(0, len(plan.instants), every):
        positions_m = np.array([pose.position_m for pose in plan.instants[instant].poses])
        distances_m, others = KDTree(positions_m).query(positions_m, [2])
        manager = trimesh.collision.CollisionManager()
        tight = np.argsort(distances_m[:, 0])[:closest]
        for index in np.union1d(tight, others[tight]):
            animal = posed(plan, library, instant, index)
            mesh = trimesh.Trimesh(animal.vertices_world_m, animal.body.baked.mesh.triangles, process=False)
            manager.add_object(str(index), mesh)
        bodies += manager.in_collision_internal()
        gaps_m = np.linalg.norm(positions_m[:, None] - props_m, axis=-1) - radii_m
        for index in np.argsort(gaps_m.min(axis=1))[:closest]:
            prop = gaps_m[index].argmin()
            outline_m = posed(plan, library, instant, index).vertices_world_m[:, :2]
            trunks += np.linalg.norm(outline_m - props_m[prop], axis=1).min() < radii_m[prop]
    return int(bodies), int(trunks)


def slide_share(plan: Plan, library: Library, samples: int) -> float:
    """How far planted hooves move between frames, over how far their bodies do."""
    rng = np.random.default_rng(0)
    speeds_m_s = np.array([[pose.speed_m_s for pose in instant.poses] for instant in plan.instants])
    slid_m = moved_m = 0.0
    for instant, index in rng.permutation(np.argwhere(speeds_m_s[1:] != 0))[:samples]:
        before, after = posed(plan, library, instant, index), posed(plan, library, instant + 1, index)
        for leg, was, still in zip(before.body.anatomy.legs, before.stance.planted, after.stance.planted, strict=True):
            if was and still:
                lowest = leg.sole_vertices[after.vertices_world_m[leg.sole_vertices, 2].argmin()]
                slid_m += np.linalg.norm((after.vertices_world_m - before.vertices_world_m)[lowest, :2])
                moved_m += np.linalg.norm(np.subtract(after.pose.position_m, before.pose.position_m))
    return float(slid_m / moved_m)


@click.command(help=__doc__)
@click.option("--seeds", default=3)
def main(seeds: int) -> None:
    def planned(count: int, seconds: int, seed: int) -> tuple[Plan, Library, float, float]:
        settings = [f"herds.0.count={count}", f"cameras.0.views={10 * seconds}", f"seed={seed}"]
        config = load_config(find_config("deer_survey"), [*settings, f"world.radius_m={7 * count**0.5}"])
        with BlenderProcess() as blender:
            library = load_library(config, "deer_survey", blender)
        began = time.process_time()
        plan = plan_scene(config, library, 0)
        return plan, library, tallest_m(config, library), (time.process_time() - began) / len(plan.instants)

    for seed in range(seeds):
        plan, library, height_m, frame_s = planned(250, 60, seed)
        bodies, trunks = intersections(plan, library, height_m, every=20, closest=6)
        behaviours, counts = np.unique(
            [pose.behaviour for moment in plan.instants for pose in moment.poses], return_counts=True
        )
        result = {
            "seed": seed,
            "body_hits": bodies,
            "trunk_hits": trunks,
            "slide": round(slide_share(plan, library, 500), 3),
        }
        shares = dict(zip(behaviours.tolist(), (counts / counts.sum()).round(2).tolist(), strict=True))
        print(json.dumps(result | {"cpu_s_per_frame": round(frame_s, 4), "behaviours": shares}))
    print(json.dumps({"cpu_s_per_frame": {count: round(planned(count, 20, 0)[3], 4) for count in (250, 2500)}}))


if __name__ == "__main__":
    main()
