"""Builds scenery and posed animals in Blender, keeping the meshes that scenes share."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from synthgen.blender import materials
from synthgen.blender.material_pool import MaterialPool
from synthgen.blender.nodes import Tree
from synthgen.core.arrays import Floats, Ints, load_arrays
from synthgen.core.mesh import Mesh
from synthgen.core.stage import (
    FIRST_SUBSTANCE_INDEX,
    Lighting,
    Scatter,
    Scenery,
    StagedAnimal,
    StagedAnimals,
    Substance,
)

EMITTED_SKYLIGHT = 0.4  # the rest is traced, and darkens the ground under an animal


def new_mesh(vertices_m: Floats, faces: Ints) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new("mesh")
    mesh.vertices.add(len(vertices_m))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    _move_vertices(mesh, vertices_m)
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.int32))
    mesh.attributes[".corner_vert"].data.foreach_set("value", faces.astype(np.int32).ravel())
    mesh.update(calc_edges=True)
    return mesh


def _move_vertices(mesh: bpy.types.Mesh, vertices_m: Floats) -> None:
    mesh.attributes["position"].data.foreach_set("vector", np.asarray(vertices_m, np.float32).ravel())


def _bare_mesh(source: Mesh) -> bpy.types.Mesh:
    mesh = new_mesh(source.vertices_m, source.triangles)
    if not source.smooth:
        mesh.shade_flat()
    if source.material_indices is not None:
        mesh.polygons.foreach_set("material_index", source.material_indices.astype(np.int32))
    if source.uvs is not None:
        mesh.uv_layers.new().uv.foreach_set("vector", source.uvs.astype(np.float32).ravel())
    if source.colours is not None:
        rgba = np.insert(source.colours.astype(np.float32), 3, 1, axis=-1)
        mesh.color_attributes.new(materials.CORNER_COLOURS, "FLOAT_COLOR", "CORNER").data.foreach_set(
            "color", rgba.ravel()
        )
    return mesh


class BlenderScene:
    def __init__(self, draft: bool, size_px: list[int]) -> None:
        self._draft, self._size_px = draft, size_px
        self._air = materials.Air()
        self._air.group.use_fake_user = True
        self._kept: dict[str, bpy.types.Mesh] = {}
        self._scenery: list[bpy.types.Object] = []
        self._figures: list[bpy.types.Object] = []
        self._coat_materials = MaterialPool(_linked(bpy.data.meshes.new("holder")))
        self._ground_material = bpy.data.materials.new("ground")  # one for all scenes, for the same reason
        self._retired: list[bpy.types.Object] = []
        self._sun = _linked(bpy.data.lights.new("sun", "SUN"))

    def set_scenery(self, scenery: Scenery) -> None:
        self._retired += self._scenery + self._figures
        ground = _linked(_bare_mesh(scenery.ground.mesh))
        materials.paint_ground(self._ground_material, scenery.ground, self._air, self._size_px)
        ground.data.materials.append(self._ground_material)
        ground.is_shadow_catcher = scenery.ground.shadows_only
        self._scenery, self._figures = [ground], []
        if self._draft and not scenery.ground.shadows_only:
            self._scenery.append(_seen_only_by_camera(ground))
        if scenery.water:
            self._scenery.append(_linked(self._dressed(scenery.water)))
            self._scenery[-1].pass_index = FIRST_SUBSTANCE_INDEX + Substance.WATER
        for scatter in scenery.scatters:
            self._scenery += self._scattered(scatter)
        emitted_share = EMITTED_SKYLIGHT if self._draft else 0.0
        ground_albedo = materials.ground_albedo(scenery.ground)
        self._air.set(scenery.lighting, ground_albedo, emitted_share)
        self._set_sky(scenery.lighting, ground_albedo, emitted_share)

    def set_figures(self, figures: StagedAnimals) -> None:
        self._retired += self._figures
        self._figures = [self._posed(figure) for figure in figures.figures]
        coated = [
            (animal.data, figure.coat_file)
            for animal, figure in zip(self._figures, figures.figures, strict=True)
            if figure.coat_file and materials.COAT_NODE in animal.data.materials[0].node_tree.nodes
        ]
        assigned = self._coat_materials.assign([(mesh.materials[0], coat) for mesh, coat in coated])
        for (mesh, _), material in zip(coated, assigned, strict=True):
            mesh.materials[0] = material

    def clear_retired(self) -> None:
        """Call just before rendering, so that nothing new takes the address of something that Cycles still shows."""
        if self._retired:
            bpy.data.batch_remove(self._retired)
            bpy.data.orphans_purge(do_recursive=True)
            materials.empty_unused_images()
            self._retired = []

    def _dressed(self, source: Mesh) -> bpy.types.Mesh:
        mesh = _bare_mesh(source)
        for index, material in enumerate(source.materials):
            mesh.materials.append(
                materials.surface_material(material, self._air, index == 0, source.colours is not None)
            )
        return mesh

    def _kept_mesh(self, path: str) -> bpy.types.Mesh:
        if path not in self._kept:
            self._kept[path] = self._dressed(load_arrays(Path(path), Mesh))
            self._kept[path].use_fake_user = True
        return self._kept[path]

    def _scattered(self, scatter: Scatter) -> list[bpy.types.Object]:
        """One object draws every copy, a copy to a face."""
        corners_m = scatter.squares_m.reshape(-1, 3)
        carrier = _linked(new_mesh(corners_m, np.arange(len(corners_m)).reshape(-1, 4)))
        carrier.instance_type, carrier.use_instance_faces_scale, carrier.show_instancer_for_render = (
            "FACES",
            True,
            False,
        )
        copied = _linked(self._kept_mesh(scatter.mesh_file))
        copied.parent = carrier
        copied.color = carrier.color = (*scatter.tint, 1)
        copied.pass_index = carrier.pass_index = FIRST_SUBSTANCE_INDEX + scatter.substance
        return [carrier, copied]

    def _posed(self, figure: StagedAnimal) -> bpy.types.Object:
        mesh = self._kept_mesh(figure.mesh_file).copy()
        mesh.use_fake_user = False
        _move_vertices(mesh, figure.vertices_world_m)
        mesh.update()
        animal = _linked(mesh)
        animal.pass_index, animal.color = figure.track_id, (*figure.tint, 1)
        return animal

    def _set_sky(self, lighting: Lighting, ground_albedo: Floats, emitted_share: float) -> None:
        world = bpy.context.scene.world
        world.use_nodes = True
        tree = Tree(world.node_tree)
        direction = tree.out("TexCoord")
        turned = tree.out("VectorRotate", {0: direction, "Angle": -lighting.turn_rad}, rotation_type="Z_AXIS")
        sky = tree.out(
            "Background", {0: tree.out("TexEnvironment", {0: turned}, image=materials.new_image(lighting.panorama))}
        )
        if self._draft:
            # Only the camera and reflections see the panorama, which spares its sampling map and its noise.
            # Below the horizon it glows as the ground does, which such rays pass through.
            above = tree.math("GREATER_THAN", tree.node("SeparateXYZ", {0: direction}).outputs["Z"], 0.0)
            radiance = np.array(lighting.sky_radiance)
            halves = emitted_share * ground_albedo * radiance, (1 - emitted_share) * radiance
            flat = tree.out("Background", {0: tree.mix(above, *halves)})
            path = tree.node("LightPath").outputs
            seen = path["Is Camera Ray"]
            if not lighting.panorama_has_sun:
                seen = tree.math("MAXIMUM", seen, path["Is Glossy Ray"])
            sky = tree.mix_shaders(seen, flat, sky)
        tree.node("OutputWorld", {"Surface": sky})
        world.cycles.sampling_method = "MANUAL" if lighting.panorama_has_sun and not self._draft else "NONE"
        world.cycles.sample_map_resolution = 512

        self._sun.hide_render = lighting.panorama_has_sun and not self._draft
        self._sun.rotation_euler = Vector(lighting.sun_direction).to_track_quat("Z", "Y").to_euler()
        light = self._sun.data
        light.energy = max(*lighting.sun_irradiance, 1e-6)
        light.color = np.divide(lighting.sun_irradiance, light.energy)
        light.angle = lighting.sun_width_rad
        light.cycles.use_multiple_importance_sampling = False


def _seen_only_by_camera(ground: bpy.types.Object) -> bpy.types.Object:
    """Spares a twelfth of the tracing, since most rays to the sun and the sky start on the ground.

    They skip a mesh whole only if it is instanced, so it gets a twin, out of sight, which is returned.
    """
    ground.visible_shadow = ground.visible_diffuse = False
    ground.cycles.shadow_terminator_geometry_offset = 0  # it cannot shade itself
    twin = _linked(ground.data)
    twin.scale, twin.location.z = (1e-6,) * 3, -1000
    return twin


def _linked(data: bpy.types.ID) -> bpy.types.Object:
    created = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(created)
    return created
