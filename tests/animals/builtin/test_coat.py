from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import cKDTree

from synthgen.animals.builtin import paint_coat
from synthgen.animals.builtin.surface import surface_of
from synthgen.animals.builtin.texels import texels_of


def brightness(species, coat, vertices=slice(None)):
    """At each corner of the atlas."""
    uvs = surface_of(species.outline).uvs[vertices]
    columns, rows = np.minimum(uvs * len(coat), len(coat) - 1).astype(int).T
    return coat[rows, columns, :3].mean(axis=1)


def test_each_seed_gives_its_own_opaque_coat(species):
    for body in range(len(species.bodies)):
        coats = [paint_coat(species, body, seed, 64) for seed in range(12)]
        assert len({coat.tobytes() for coat in coats}) == 12
        assert all(coat.shape == (64, 64, 4) and coat.dtype == np.uint8 and coat[..., 3].min() == 255 for coat in coats)


def test_threads_paint_the_same_coats(zebra):
    with ThreadPoolExecutor(4) as pool:
        coats = list(pool.map(lambda seed: paint_coat(zebra, 0, seed, 128), range(8)))
    assert all(np.array_equal(coat, paint_coat(zebra, 0, seed, 128)) for seed, coat in enumerate(coats))


def test_stripes_keep_their_place_at_every_size_and_differ_between_individuals(zebra):
    small, large = (brightness(zebra, paint_coat(zebra, 0, 0, size)) for size in (256, 1024))
    others = [brightness(zebra, paint_coat(zebra, 0, seed, 256)) for seed in range(1, 9)]
    assert np.corrcoef(small, large)[0, 1] > 0.85
    assert np.mean([np.corrcoef(other, large)[0, 1] for other in others]) < 0.55


def test_the_coat_matches_across_the_seams_of_the_atlas(zebra):
    vertices = surface_of(zebra.outline).uv_vertices
    values = brightness(zebra, paint_coat(zebra, 0, 0, 1024))
    order = np.argsort(vertices)
    jumps = np.abs(np.diff(values[order]))[np.diff(vertices[order]) == 0]
    assert len(jumps) > 500
    assert jumps.mean() < 0.25 * values.std()


def test_stripes_stand_upright_on_the_barrel_and_ring_the_legs(zebra):
    texels = texels_of(zebra.outline, 512)
    dark = np.zeros(len(texels.footprint), bool)
    dark[texels.nearest] = paint_coat(zebra, 0, 0, 512)[..., 0] < 110
    skin = cKDTree(texels.points.T)

    def edges_crossed(start, end):
        return np.count_nonzero(np.diff(dark[skin.query(np.linspace(start, end, 200))[1]]))

    assert edges_crossed((-0.05, 0.18, 0.72), (0.2, 0.16, 0.72)) >= 4
    assert edges_crossed((0.12, 0.17, 0.66), (0.12, 0.15, 0.82)) <= 2
    assert edges_crossed((0.315, 0.125, 0.5), (0.315, 0.095, 0.2)) >= 12
