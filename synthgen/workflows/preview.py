"""`synthgen preview`: one planned scene as a .glb with its cameras, without rendering it."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from synthgen.blender.process import BlenderProcess
from synthgen.config import Config
from synthgen.core.arrays import Floats, Pixels, load_arrays
from synthgen.core.camera import NEAR_CLIP_M, Camera
from synthgen.core.colour import linear_from_srgb, srgb_from_linear
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.mesh import Material, Mesh
from synthgen.core.plan import Plan
from synthgen.core.stage import GROUND_MAP_M, GroundSurface
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.world.ground_cover import ground_surface
from synthgen.scene.world.props import shape_of
from synthgen.scene.world.terrain import terrain_of

GLTF_FROM_WORLD = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
COAT_PX = 256
MAX_CAMERAS = 100


def write_preview(config: Config, source: str, scene: int, path: Path, blender: BlenderProcess) -> Plan:
    """It shows the scene's first instant, and the cameras of all. Grass blades, water and the sky are left out."""
    library = load_library(config, source, blender)
    try:
        plan = plan_scene(config, library, scene)
    except UserError as error:
        raise UserError(f"{source}, {error}") from None
    views = [view for instant in plan.instants for view in instant.views]
    cameras = {f"{view.kind} {number}": view.camera for number, view in enumerate(views)}
    shown = dict(list(cameras.items())[:: len(cameras) // MAX_CAMERAS + 1])
    data = _contents(plan, library).export(
        file_type="glb", include_normals=True, tree_postprocessor=lambda tree: _add_cameras(tree, shown)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as partial:
        partial.write_bytes(data)
    return plan


def _contents(plan: Plan, library: Library) -> trimesh.Scene:
    contents, terrain = trimesh.Scene(), terrain_of(plan.ground)

    def place(name: str, shape: str, world_from_shape: Floats, pieces: list[trimesh.Trimesh]) -> None:
        for index, piece in enumerate(pieces):
            contents.geometry[f"{shape} {index}"] = piece
            node = f"{name} part {index}" if index else name
            contents.graph.update(node, matrix=GLTF_FROM_WORLD @ world_from_shape, geometry=f"{shape} {index}")

    texture = library.textures[plan.ground.texture] if plan.ground.texture else None
    place("ground", "ground", np.eye(4), pieces_of(_painted(ground_surface(plan.ground, terrain, texture, False))))
    shapes = {
        key: pieces_of(load_arrays(shape_of(key, library.props).mesh_file, Mesh), tint=plan.prop_colours[key])
        for key in {prop.shape for prop in plan.props}
    }
    for number, prop in enumerate(plan.props):
        position_m = terrain.surface(np.array([prop.position_m]))[0]
        placing = trimesh.transformations.compose_matrix([prop.scale] * 3, None, [0, 0, prop.yaw_rad], position_m)
        place(f"{prop.shape.partition('/')[0][:20]} {number}", prop.shape, placing, shapes[prop.shape])
    for track_id, (animal, pose) in enumerate(zip(plan.animals, plan.instants[0].poses, strict=True), start=1):
        if pose is None:
            continue
        body = body_of(animal, library)
        posed = pose_animal(body, animal, pose, terrain)
        pieces = pieces_of(
            body.baked.mesh, posed.vertices_world_m - posed.centre_m, body.paint(animal.coat_seed, COAT_PX)
        )
        name = f"{body.baked.species} #{track_id}"
        place(name, name, trimesh.transformations.translation_matrix(posed.centre_m), pieces)
    return contents


def _painted(ground: GroundSurface) -> Mesh:
    """With the cover and the soil mixed into one plain texture."""
    cover, share = linear_from_srgb(ground.colour_map[..., :3] / 255), ground.colour_map[..., 3:] / 255
    texture = (255 * srgb_from_linear(share * cover + (1 - share) * ground.soil_colour)).astype(np.uint8)
    vertices_m, triangles = ground.mesh.vertices_m, ground.mesh.triangles
    uvs = vertices_m[triangles, :2] / GROUND_MAP_M + 0.5
    return Mesh(vertices_m, triangles, (Material("ground", texture=texture),), uvs=uvs)


def pieces_of(
    mesh: Mesh, vertices_m: Floats | None = None, coat: Pixels | None = None, tint: tuple[float, ...] = (1, 1, 1)
) -> list[trimesh.Trimesh]:
    """One for each material. `coat` and `tint` apply to the first."""
    vertices_m = mesh.vertices_m if vertices_m is None else vertices_m
    normals = trimesh.Trimesh(vertices_m, mesh.triangles, process=False).vertex_normals
    pieces = []
    for index, material in enumerate(mesh.materials):
        own = (
            np.full(len(mesh.triangles), index == 0)
            if mesh.material_indices is None
            else mesh.material_indices == index
        )
        if not own.any():
            continue
        corners = mesh.triangles[own].ravel()
        uvs = np.zeros((len(corners), 2)) if mesh.uvs is None else mesh.uvs[own].reshape(-1, 2)
        _, firsts, merged = np.unique(np.column_stack([corners, uvs]), axis=0, return_index=True, return_inverse=True)
        colour = np.multiply(material.colour, tint if index == 0 else 1)
        colour = colour * (1 if mesh.colours is None else mesh.colours[own].mean(axis=(0, 1)))
        texture = coat if index == 0 and coat is not None else material.texture
        finish = PBRMaterial(
            material.name,
            baseColorFactor=np.append(colour.clip(0, 1), 1.0),
            baseColorTexture=None if texture is None else Image.fromarray(texture),
            metallicFactor=0,
            roughnessFactor=material.roughness,
            doubleSided=True,
            alphaMode="MASK" if material.cutout else "OPAQUE",
        )
        kept = corners[firsts]
        visual = TextureVisuals(uvs[firsts], finish)
        faces = merged.reshape(-1, 3)
        pieces.append(
            trimesh.Trimesh(vertices_m[kept], faces, vertex_normals=normals[kept], visual=visual, process=False)
        )
    return pieces


def _add_cameras(tree: dict[str, Any], cameras: dict[str, Camera]) -> None:
    """trimesh itself writes one camera at most."""
    tree["cameras"] = []
    for name, camera in cameras.items():
        width, height = camera.size_px
        lens = {"yfov": 2 * np.arctan(height / 2 / camera.focal_px), "aspectRatio": width / height}
        placing = GLTF_FROM_WORLD @ np.linalg.inv(camera.cam_from_world) @ np.diag([1, -1, -1, 1])
        pose = {
            "translation": placing[:3, 3].tolist(),
            "rotation": Rotation.from_matrix(placing[:3, :3]).as_quat().tolist(),
        }
        tree["scenes"][0]["nodes"].append(len(tree["nodes"]))
        tree["nodes"].append({"name": name, "camera": len(tree["cameras"]), **pose})
        tree["cameras"].append({"type": "perspective", "perspective": lens | {"znear": NEAR_CLIP_M, "zfar": 10_000}})
