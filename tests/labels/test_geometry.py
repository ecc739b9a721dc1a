import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_mask

from synthgen.config import FilterConfig
from synthgen.core.skeleton import AP10K, AP10K_COLUMNS, ZEBRAPOSE
from synthgen.labels.masks import encode_patch
from synthgen.labels.quality import reason_to_drop
from synthgen.labels.silhouette import edges_of, silhouette


@pytest.mark.parametrize("seed", range(10))
def test_a_silhouette_is_the_union_of_its_triangles(seed):
    rng = np.random.default_rng(seed)
    points_px = rng.uniform(-10, 50, (12, 2))
    triangles = np.array([rng.choice(12, 3, replace=False) for _ in range(seed + 1)])
    union = shapely.union_all(shapely.polygons(points_px[triangles]))
    expected = shapely.contains_xy(union, *np.meshgrid(np.arange(40) + 0.5, np.arange(30) + 0.5))
    assert np.array_equal(silhouette(points_px, edges_of(triangles), (40, 30)), expected)


@pytest.mark.parametrize("seed", range(30))
def test_a_patch_encodes_as_pycocotools_encodes_the_frame(seed):
    rng = np.random.default_rng(seed)
    top, left = rng.integers(0, 2, 2) * 2
    patch = rng.uniform(size=(6 - top - rng.integers(2), 7 - left - rng.integers(2))) < rng.choice([0.5, 1])
    patch[0, 0] = True
    frame = np.zeros((6, 7), np.uint8, order="F")
    frame[top : top + patch.shape[0], left : left + patch.shape[1]] = patch
    assert encode_patch(patch, left, top, (7, 6))["counts"] == coco_mask.encode(frame)["counts"].decode()


@pytest.mark.parametrize(
    ("boxes", "meant_empty", "area", "reason"),
    [
        ([], True, 0, None),
        ([], False, 0, "no visible animal"),
        ([[5, 5, 1, 2]], False, 0, "only degenerate boxes"),
        ([[5, 5, 1, 2], [20, 20, 3, 3]], False, 0, None),
        ([[0, 5, 4, 6], [97, 40, 3, 9]], False, 0, "only slivers at the border"),
        ([[0, 5, 40, 60]], False, 0, None),
        ([[20, 20, 3, 3]], False, 0.001, "median box too small"),
    ],
)
def test_the_quality_filter(boxes, meant_empty, area, reason):
    assert reason_to_drop(boxes, (100, 100), meant_empty, FilterConfig(min_median_area=area)) == reason


def test_both_skeletons_mirror_alike():
    for skeleton in (ZEBRAPOSE, AP10K):
        assert [skeleton.sigmas[index] for index in skeleton.flip_order] == list(skeleton.sigmas)
    assert [ZEBRAPOSE.flip_order[column] for column in AP10K_COLUMNS] == [AP10K_COLUMNS[i] for i in AP10K.flip_order]
