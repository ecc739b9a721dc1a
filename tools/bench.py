"""Times synthgen, a plain BlenderProc script and Cycles' own path tracing, on the same scenes in one run."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import trimesh
from PIL import Image

from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.rig_file import load_rig
from synthgen.blender.host import make_host
from synthgen.blender.process import BlenderProcess
from synthgen.config import load_config
from synthgen.core.arrays import load_arrays
from synthgen.core.colour import srgb_from_linear
from synthgen.core.mesh import Mesh
from synthgen.core.plan import Plan
from synthgen.dataset.store import Dataset
from synthgen.jobs.pools import core_count
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.staging.stage import stage_scenery
from synthgen.scene.world.props import shape_of
from synthgen.scene.world.terrain import terrain_of

CONFIG = Path(__file__).with_name("bench.yaml")
PLAIN_SCRIPT = Path(__file__).with_name("plain_blenderproc.py")


def write_ground(plan: Plan, library: Library, folder: Path) -> dict[str, object]:
    scenery = stage_scenery(plan, library)
    ground = scenery.ground.mesh
    texture = trimesh.visual.TextureVisuals(ground.vertices_m[:, :2] / 8)
    trimesh.Trimesh(ground.vertices_m, ground.triangles, visual=texture, process=False).export(folder / "ground.obj")
    tile = np.asarray(Image.open(scenery.ground.fine_tile_file)) / 128 * plan.ground.cover_colours[0]
    Image.fromarray((255 * srgb_from_linear(tile)).astype(np.uint8)).save(folder / "ground.png")
    return {
        "ground": folder / "ground.obj",
        "ground_texture": folder / "ground.png",
        "hdri_turn_rad": -scenery.lighting.turn_rad,
    }


def write_trees(plan: Plan, folder: Path) -> dict[str, list[object]]:
    places: dict[str, list[object]] = {}
    for prop in plan.props:
        path = folder / f"{prop.shape.replace('/', '_')}.glb"
        if not path.exists():
            mesh = load_arrays(shape_of(prop.shape, {}).mesh_file, Mesh)
            colours = srgb_from_linear(np.array([[plan.prop_colours[prop.shape], mesh.materials[1].colour]]))
            uvs = np.full((len(mesh.vertices_m), 2), 0.25)
            uvs[mesh.triangles[mesh.material_indices == 1], 0] = 0.75  # a texel for leaves and one for wood
            palette = Image.fromarray((255 * colours).astype(np.uint8))
            material = trimesh.visual.material.PBRMaterial(baseColorTexture=palette, metallicFactor=0.0)
            texture = trimesh.visual.TextureVisuals(uvs, material)
            y_up_m = mesh.vertices_m[:, [0, 2, 1]] * (1, 1, -1)
            trimesh.Trimesh(y_up_m, mesh.triangles, visual=texture, process=False).export(path)
        location_m = terrain_of(plan.ground).surface(np.array(prop.position_m)).tolist()
        places.setdefault(str(path), []).append((location_m, prop.yaw_rad, prop.scale))
    return places


def describe(plan: Plan, library: Library, folder: Path) -> Path:
    """The plan as ordinary model files and a list of where they go. This is not timed."""
    folder.mkdir()
    (instant,), terrain = plan.instants, terrain_of(plan.ground)
    models = [
        load_rig(generated_rig(library.assets[0].path, body)).model for body in range(len(library.herds[0].bodies))
    ]
    animals = [
        {
            "model": models[animal.body],
            "location": terrain.surface(np.array(pose.position_m)).tolist(),
            "yaw_rad": pose.heading_rad + np.pi / 2,  # the files face -Y
            "scale": animal.scale[2],
            "clip": library.herds[0].bodies[animal.body].baked.clips[pose.clip].name,
            "phase": pose.phase,
        }
        for animal, pose in zip(plan.animals, instant.poses, strict=True)
    ]
    cameras = [view.camera for view in instant.views]
    scene = write_ground(plan, library, folder) | {
        "hdri": library.hdris[plan.sky.hdri],
        "trees": write_trees(plan, folder),
        "animals": animals,
        "size": cameras[0].size_px,
        "cameras": [
            {"K": c.intrinsics.tolist(), "world_from_cam": np.linalg.inv(c.cam_from_world).tolist()} for c in cameras
        ],
    }
    (folder / "scene.json").write_text(json.dumps(scene, default=str))
    return folder / "scene.json"


def timed(*command: object) -> tuple[float, str]:
    began = time.perf_counter()
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if result.returncode:
        raise click.ClickException(result.stderr[-3000:])
    return time.perf_counter() - began, result.stdout


@click.command(help=__doc__)
@click.option("--scenes", default=40, show_default=True, help="For synthgen.")
@click.option("--plain-scenes", default=2, show_default=True, help="The first of them, for the script, a process each.")
@click.option("--picture", type=click.Path(path_type=Path), help="Save a frame of the script's beside synthgen's.")
@click.option("--json", "as_json", is_flag=True)
def main(scenes: int, plain_scenes: int, picture: Path | None, as_json: bool) -> None:
    config = load_config(CONFIG)
    with BlenderProcess() as blender:
        library = load_library(config, CONFIG.name, blender)  # baked once a machine, and so before the clock starts
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        blenderproc = [Path(sys.executable).with_name("blenderproc"), "run", PLAIN_SCRIPT]

        def time_plain_s(scene: int) -> float:
            described = describe(plan_scene(config, library, scene), library, folder / str(scene))
            return timed(*blenderproc, described, folder / "plain", "--custom-blender-path", make_host())[0]

        # Half before synthgen and half after, so that a drift in the machine's speed touches both alike.
        plain_s = sum(map(time_plain_s, range(plain_scenes // 2)))
        render = [sys.executable, "-m", "synthgen", "render", CONFIG, "--device=cpu", f"--workers={core_count()}"]
        ours_s, lines = timed(*render, "-o", folder / "ours", f"--set=scenes={scenes}", "--json-progress")
        plain_s += sum(map(time_plain_s, range(plain_scenes // 2, plain_scenes)))
        progress = json.loads(lines.splitlines()[-1])
        if picture:
            frames = Dataset.open(folder / "ours").scene_record(0)["frames"]
            ours = folder / "ours" / max(frames, key=lambda frame: len(frame["annotations"]))["file_name"]
            plain = sorted(folder.glob("plain/images/*"))[int(ours.stem)]
            Image.fromarray(np.hstack([Image.open(plain), Image.open(ours)])).save(picture, quality=88)

    plain_frame_s, frame_s = plain_s / plain_scenes / config.views_per_scene, ours_s / progress["frames"]
    floor_frame_s = progress["tracing_s"] / core_count() / progress["frames"]
    result = {
        "plain_s_per_frame": plain_frame_s,
        "synthgen_s_per_frame": frame_s,
        "floor_s_per_frame": floor_frame_s,
        "speedup": plain_frame_s / frame_s,
        "floor_share": floor_frame_s / frame_s,
    }
    result = {name: round(value, 3) for name, value in result.items()}
    click.echo(json.dumps(result) if as_json else "\n".join(f"{name:22}{value:8}" for name, value in result.items()))


if __name__ == "__main__":
    main()
