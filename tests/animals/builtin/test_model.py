import numpy as np

from synthgen.animals.bake import bake
from synthgen.animals.builtin import builtin_species, load_species, paint_coat, repertoire_of, write_model
from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.surface import surface_of
from synthgen.blender.process import BlenderProcess


def test_files_are_the_same_when_made_afresh(zebra, tmp_path, monkeypatch):
    write_model(zebra, 1, tmp_path / "first")
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    surface_of.cache_clear()
    write_model(zebra, 1, tmp_path / "second")
    for name in ("stallion.glb", "stallion.yaml"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_blender_reads_back_the_keypoints_coat_and_gait(tmp_path):
    # A hind, whose file leaves out the antlers that the species' mesh has.
    deer = load_species(builtin_species()["deer"])
    with BlenderProcess() as blender:
        animal = bake(write_model(deer, 0, tmp_path), blender)
    figure, height_m, gait = build_figure(deer, 0), deer.bodies[0].height, deer.gaits.walk

    expected_m = [figure.points[group].mean(axis=0) * height_m for group in figure.keypoints.values()]
    assert np.allclose(animal.keypoints(animal.mesh.vertices_m), expected_m, atol=0.01)
    assert tuple(clip.role for clip in animal.clips) == repertoire_of(deer).roles
    (material,) = animal.mesh.materials
    assert np.abs(material.texture.astype(int) - paint_coat(deer, 0, 0, 512)).max() <= 1

    walk = next(clip for clip in animal.clips if clip.role == "walk")
    phases = np.linspace(0.05, gait.duty - 0.05, 9)
    hoof_m = np.array([animal.keypoints(animal.skin(animal.chain(walk.at(phase))))[0] for phase in phases])
    assert np.ptp(hoof_m + phases[:, None] * [gait.stride * height_m, 0, 0], axis=0).max() < 0.01
