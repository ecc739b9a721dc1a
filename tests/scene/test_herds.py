import json

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from synthgen.core.arrays import from_plain, load_arrays, to_plain
from synthgen.core.errors import UserError
from synthgen.core.mesh import Mesh
from synthgen.core.plan import Plan
from synthgen.core.skeleton import POINT
from synthgen.scene.planner import plan_scene
from synthgen.scene.world.props import shape_of
from synthgen.scene.world.terrain import terrain_of
from tests.scenes import BARE, RIGS, config_with, library_of, posed_animals

ARTISTS = ["0ad_zebra", "quaternius_zebra", "0ad_tiger", "fox"]


@pytest.fixture(params=["zebra", *ARTISTS])
def animal(request):
    if request.param in ARTISTS:
        request.getfixturevalue("shared")
        return f"herds.0.animal={RIGS / request.param}.yaml"
    return "herds.0.animal=zebra"


@pytest.mark.parametrize("scene", range(2))
def test_no_animal_intersects_another_or_a_tree(scene):
    config = config_with(
        "herds=[{animal: zebra, count: 25, spacing: 0.3}, {animal: horse, count: 10, spacing: 0.3}]",
        *BARE,
        "world={biomes: savanna, trees: 400, relief_m: 1.5, radius_m: 20}",
    )
    library = library_of(config)
    plan = plan_scene(config, library, scene)
    animals, trees = trimesh.collision.CollisionManager(), trimesh.collision.CollisionManager()
    for index, one in enumerate(posed_animals(plan, library)):
        animals.add_object(
            str(index), trimesh.Trimesh(one.vertices_world_m, one.body.baked.mesh.triangles, process=False)
        )
    near = [prop for prop in plan.props if np.hypot(*prop.position_m) < 22]
    for index, prop in enumerate(near):
        mesh = load_arrays(shape_of(prop.shape, {}).mesh_file, Mesh)
        base_m = terrain_of(plan.ground).surface(np.array(prop.position_m))
        placed = trimesh.transformations.compose_matrix([prop.scale] * 3, None, (0, 0, prop.yaw_rad), base_m)
        trees.add_object(
            str(index), trimesh.Trimesh(mesh.vertices_m, mesh.triangles, process=False).apply_transform(placed)
        )
    assert len(plan.animals) == 35
    assert len(near) > 5
    assert not animals.in_collision_internal()
    assert not animals.in_collision_other(trees)


def test_young_and_neighbours_touch_and_none_intersects():
    herd = "herds=[{animal: zebra, count: 24, spacing: 2, touching_share: 0.6, with_mother_share: 1}]"
    config = config_with(herd, *BARE, "world.relief_m=1")
    library = library_of(config)
    plan = plan_scene(config, library, 0)
    posed, collisions = posed_animals(plan, library), trimesh.collision.CollisionManager()
    for index, animal in enumerate(posed):
        mesh = trimesh.Trimesh(animal.vertices_world_m, animal.body.baked.mesh.triangles, process=False)
        collisions.add_object(str(index), mesh)
    assert not collisions.in_collision_internal()

    def gap_m(animal, others):
        skins_m = np.vstack([other.vertices_world_m[::3] for other in others if other is not animal])
        return KDTree(skins_m).query(animal.vertices_world_m[::3], distance_upper_bound=1)[0].min()

    foals, mares = ([animal for animal in posed if animal.body.name == f"zebra/{name}"] for name in ("foal", "mare"))
    assert len(foals) >= 2
    assert max(gap_m(foal, mares) for foal in foals) < 0.25
    assert np.mean([gap_m(animal, posed) < 0.25 for animal in posed]) > 0.5


def test_planted_hooves_touch_sloping_ground(animal):
    config = config_with(animal, "herds.0.count=40", "herds.0.spacing=5", *BARE, "world.relief_m=2.5")
    library = library_of(config)
    plan = plan_scene(config, library, 0)
    terrain, gaps_m, slopes = terrain_of(plan.ground), [], []
    for one in posed_animals(plan, library):
        slopes.append(terrain.slope_at(np.array(one.pose.position_m)))
        if one.pose.behaviour in ("idle", "graze", "walk"):
            assert any(one.stance.planted)
        for leg, planted in zip(one.body.anatomy.legs, one.stance.planted, strict=True):
            sole_m = one.vertices_world_m[leg.sole_vertices]
            gaps_m += [(sole_m[:, 2] - terrain.height_at(sole_m[:, :2])).min()] * planted
    assert max(slopes) > 0.2
    assert len(gaps_m) > 60
    assert np.abs(gaps_m).max() < 0.03


def test_a_model_without_a_grazing_clip_grazes(shared):
    config = config_with(f"herds=[{{animal: {RIGS}/0ad_horse.yaml, count: 12, clips: graze}}]", "world.relief_m=0")
    library = library_of(config)
    assert "graze" not in [clip.role for clip in library.herds[0].bodies[0].baked.clips]
    animals = posed_animals(plan_scene(config, library, 0), library)
    noses = [one.keypoints_world_m[POINT["nose"], 2] / one.keypoints_world_m[POINT["back_end"], 2] for one in animals]
    assert min(noses) > 0
    assert np.median(noses) < 0.15


def test_a_herd_of_250_is_whole_and_no_two_poses_repeat():
    config = config_with("herds.0.count=250", "herds.0.clips=idle", "world.radius_m=90")
    library = library_of(config)
    animals = posed_animals(plan_scene(config, library, 0), library)
    shapes = np.array(
        [np.linalg.norm(one.keypoints_world_m - one.keypoints_world_m[POINT["back_end"]], axis=1) for one in animals]
    )
    differences_m = np.abs(shapes[:, None] - shapes).max(axis=-1) + np.eye(250)
    assert differences_m.min() > 0.005


def test_a_herd_that_cannot_fit_is_an_error():
    config = config_with("herds.0.count=40", "world.radius_m=2")
    with pytest.raises(UserError, match=r"herds\[0\]: only \d+ of 40 animals fit within 2 m"):
        plan_scene(config, library_of(config), 0)


def test_an_unknown_clip_is_named_beside_the_known_ones():
    with pytest.raises(UserError, match=r'tiny.yaml, herds\[0\].clips: "swim" is not a clip of zebra. It has: .*walk'):
        library_of(config_with("herds.0.clips=[swim]"))


def test_a_plan_is_plain_data_and_depends_only_on_seed_and_number():
    config = config_with()
    library = library_of(config)
    first, other, again = (json.dumps(to_plain(plan_scene(config, library, scene))) for scene in (3, 4, 3))
    assert first == again != other
    assert first == json.dumps(to_plain(plan_scene(config_with("scenes=99"), library, 3)))
    assert first == json.dumps(to_plain(from_plain(Plan, json.loads(first))))


def test_one_species_in_two_spellings_is_one_category(tmp_path):
    (tmp_path / "mine.yaml").write_text("like: zebra\nspecies: Zebra\nbodies: [{name: mare, height: 1.3}]")
    library = library_of(config_with(f"herds=[{{animal: zebra}}, {{animal: {tmp_path / 'mine.yaml'}}}]"))
    assert library.herds[1].species == "Zebra"
    assert library.categories == ("zebra",) and library.category_of(library.herds[1]) == "zebra"
