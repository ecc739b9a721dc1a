import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from synthgen.animals.builtin import paint_coat
from synthgen.animals.builtin.coat_description import Coat, Fur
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
    surface_of(zebra.outline)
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


def darkness(species, seed, size_px):
    """Of each texel, from 0 to 1."""
    texels = texels_of(species.outline, size_px)
    values = np.zeros(len(texels.footprint))
    values[texels.nearest] = 1 - paint_coat(species, 0, seed, size_px)[..., 0] / 255
    return values


def test_stripes_stand_upright_on_the_barrel_and_ring_the_legs(zebra):
    # Faded rings are thinner than a texel, so how many of them look dark depends on where the texels fall. That
    # differs between CPUs, whose vector instructions round differently and so thin the mesh to other triangles.
    bold = zebra.model_copy(update={"stripes": zebra.stripes.model_copy(update={"leg_fade": (0, 0)})})
    skin = cKDTree(texels_of(zebra.outline, 512).points.T)
    coats = np.array([darkness(bold, seed, 512) > 0.55 for seed in range(7)])

    def edges_crossed(start, end):
        return np.median(np.count_nonzero(np.diff(coats[:, skin.query(np.linspace(start, end, 200))[1]]), axis=1))

    assert edges_crossed((-0.05, 0.18, 0.72), (0.2, 0.16, 0.72)) >= 4
    assert edges_crossed((0.12, 0.17, 0.66), (0.12, 0.15, 0.82)) <= 2
    assert edges_crossed((0.315, 0.125, 0.5), (0.315, 0.095, 0.2)) >= 18


def black_on_white(species, **layer):
    layers = [{"where": "all", "colour": "#ffffff"}, {"colour": "#000000", **layer}]
    plain = {"coats": (Coat(name="test", layers=layers),), "markings": (), "fur": Fur(grain=0, mottle=0, dirt=0)}
    return species.model_copy(update=plain)


PATTERN_REACHES = {"spots": 0.27, "rosettes": 0.1, "network": 0.1, "bars": 0.2, "wrinkles": 0.12, "grizzle": 0.5}


@pytest.mark.parametrize(("pattern", "reach"), PATTERN_REACHES.items())
def test_patterns_reach_neck_and_legs_and_keep_their_place_at_every_size(zebra, pattern, reach):
    species = black_on_white(zebra, where=pattern, reach=reach, spacing=0.1)
    texels, dark = texels_of(zebra.outline, 512), darkness(species, 0, 512) > 0.5
    parts = np.array([texels.spread(share) for share in texels.surface.parts.T])
    for chosen in (parts[0] > 0.9, parts[1] > 0.9, (parts[3:].sum(axis=0) > 0.9) & (texels.points[2] < 0.35)):
        assert 0.05 < dark[chosen].mean() < 0.65
    small, large = (brightness(species, paint_coat(species, 0, 0, size)) for size in (256, 512))
    assert np.corrcoef(small, large)[0, 1] > 0.6


def test_spacing_sets_the_number_of_spots_and_parts_confine_them(zebra):
    texels = texels_of(zebra.outline, 512)
    x, y, z = texels.points
    barrel = (np.abs(x) < 0.25) & (y > 0.08) & (z > 0.6) & (z < 0.9)

    def spots(**layer):
        dark = darkness(black_on_white(zebra, where="spots", reach=0.25, **layer), 0, 512) > 0.7
        points = texels.points.T[barrel & dark]
        links = cKDTree(points).query_pairs(0.007, output_type="ndarray")
        return connected_components(coo_array((np.ones(len(links)), links.T), shape=(len(points),) * 2))[0]

    assert 2.5 < spots(spacing=0.05) / spots(spacing=0.1) < 5
    assert spots(spacing=0.05, parts=["tail", "head"]) == 0


@pytest.mark.parametrize("mark", ["tear_marks", "eye_band", "cheeks"])
def test_face_marks_lie_on_both_sides_of_the_face_alone(zebra, mark):
    texels = texels_of(zebra.outline, 512)
    marked, bare = (darkness(black_on_white(zebra, where=mark, reach=reach), 0, 512) for reach in (0.06, -1))
    painted = marked - bare > 0.3
    assert texels.spread(texels.surface.parts[:, 2])[painted].min() > 0.4
    assert 0.35 < (texels.points[1, painted] > 0).mean() < 0.65


def test_what_a_coat_derives_from_its_atlas_is_freed_with_it(zebra):
    species = black_on_white(zebra, where="spots", reach=0.25, spacing=0.1)
    paint_coat(species, 0, 0, 129)
    atlas = weakref.ref(texels_of(zebra.outline, 129))
    for size_px in range(8, 48):
        texels_of(zebra.outline, size_px)
    assert atlas() is None
