from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.core.skeleton import ZEBRAPOSE, Skeleton
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import Category, LabelledData, LabelledImage
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import moved, view_from_image, warped
from synthgen.models.networks.pose import IN_CROP
from synthgen.models.networks.viewpoint import apparent_azimuths_deg, true_azimuths_deg
from synthgen.models.tasks import task_named
from synthgen.models.training.data import crops, scenes
from synthgen.models.training.data import views as module
from synthgen.models.training.data.samples import Photo, can_mirror, photos_of
from synthgen.models.training.data.views import Views
from tests.made_up_dataset import made_up_dataset

EYES = Skeleton(("left_eye", "right_eye", "nose"), (0.1,) * 3, (), (("left_eye", "right_eye"),))


def card(task, **changes):
    return ModelCard(task=task, backbone="dinov2-small", input_px=112, categories=("zebra", "horse"), **changes)


@pytest.fixture
def clean(monkeypatch):
    monkeypatch.setattr(module, "degraded", lambda image, *_: image)
    for cutting in (crops, scenes):
        monkeypatch.setattr(cutting, "occluded", lambda image, *_: image)


def views_of(photos, card, seed, warn):
    return Views(task_named(card.task).sampling(photos, card), card, seed, warn)


def centroid(weights):
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()


def face(tmp_path, viewpoint="left"):
    """A red left eye, a green right eye and a blue nose."""
    points, image = np.array([[120.5, 60.5], [60.5, 60.5], [90.5, 130.5]]), np.zeros((200, 200, 3), np.uint8)
    for point, colour in zip(points.astype(int).tolist(), np.eye(3)[::-1] * 255, strict=True):
        cv2.circle(image, point, 8, colour.tolist(), -1)
    cv2.imwrite(str(tmp_path / "face.png"), image)
    keypoints = [np.column_stack([points, [2, 2, 2]])]
    animals = Detections.of([45, 45, 90, 99], species="zebra", keypoints=keypoints, viewpoints=viewpoint)
    return Photo(tmp_path / "face.png", (200, 200), False, 1, animals)


def test_pixels_go_where_the_transform_says():
    rng = np.random.default_rng(0)
    rows, columns = np.indices((300, 400)) + 0.5
    image = np.dstack([255 * np.exp(-((columns - 210.3) ** 2 + (rows - 140.8) ** 2) / 72)] * 3).astype(np.uint8)
    for _ in range(20):
        transform = view_from_image(
            rng.uniform((205, 135), (215, 145)), rng.uniform(0.3, 2, 2), 140, rng.normal(), rng.random() < 0.5
        )
        seen = warped(image, transform, 140).astype(float)
        seen = seen[..., 0] * (seen[..., 0] == seen[..., 2]) * (np.hypot(*(np.indices((140, 140)) - 70)) < 60)
        np.testing.assert_allclose(centroid(seen**4), moved(np.array([210.3, 140.8]), transform), atol=0.15)


def test_a_mirrored_sample_swaps_left_and_right(tmp_path, clean):
    views = views_of([face(tmp_path)], card("pose", keypoints=EYES), 0, print)
    mirrored = []
    for view in islice(views, 30):
        assert (view["keypoints"][:, 2] == IN_CROP).all()
        pixels = view["pixels"].astype(float)
        red, green = (centroid((pixels[..., one] - pixels[..., 2] - 40).clip(0)) for one in (0, 1))
        mirrored.append(red[0] < green[0])
        np.testing.assert_allclose(view["keypoints"][:2, :2], [green, red] if mirrored[-1] else [red, green], atol=1.5)
        assert view["view"][0] == (-90 if mirrored[-1] else 90)
    assert 5 < sum(mirrored) < 25
    order = np.array(ZEBRAPOSE.flip_order)
    assert order[order].tolist() == list(range(27))


def test_points_of_unknown_side_are_never_mirrored():
    assert can_mirror(ZEBRAPOSE)
    assert not can_mirror(Skeleton(("nose", "korva_a", "korva_b"), (0.1,) * 3))
    assert not can_mirror(Skeleton(("nose", "paw1", "paw2"), (0.1,) * 3))
    assert not can_mirror(Skeleton(("nose", "left_ear"), (0.1,) * 2))


@pytest.mark.parametrize(
    "names", [("oreille_gauche", "oreille_droite"), ("near_fore", "off_fore"), ("bal_szem", "jobb_szem")]
)
def test_twins_in_any_words_are_swapped_or_never_mirrored(tmp_path, clean, names):
    photo, category = face(tmp_path), Category(1, "zebra", Skeleton((*names, "nose"), (0.1,) * 3))
    data = LabelledData(tmp_path, (category,), [LabelledImage(1, "face.png", photo.path, photo.size_px, photo.animals)])
    model = task_named("pose").card(None, [data], card("pose"))
    for view in islice(views_of(photos_of(data, model, 1), model, 0, print), 12):
        (first_x, first_y), (second_x, second_y) = view["keypoints"][:2, :2] - view["keypoints"][2, :2]
        assert first_x * second_y < first_y * second_x  # seen from the nose, the first is always on the same side


def test_an_image_with_unmarked_animals_teaches_a_detector_nothing(tmp_path):
    whole = face(tmp_path)
    photos = [replace(whole, has_unmarked_animals=True), whole]
    assert views_of(photos, card("detector"), 0, print).photos == [whole]
    assert views_of(photos, card("pose", keypoints=EYES), 0, print).photos == photos


def test_viewpoints_are_drawn_evenly(tmp_path, clean):
    photos = [face(tmp_path, "front")] + [replace(face(tmp_path, "back")) for _ in range(9)]
    views = views_of(photos, card("viewpoint", keypoints=EYES), 0, print)
    assert 35 < sum(views[number]["view"][0] == 0 for number in range(100)) < 65


def test_boxes_stay_tight_when_turned_or_cut(tmp_path, clean):
    made_up_dataset(tmp_path)
    photos = photos_of(read_data(tmp_path), card("detector"), 1)
    views, checked = views_of(photos, card("detector"), 0, print), 0
    for view in islice(views, 120):
        red, green, _ = view["pixels"].astype(int).transpose(2, 0, 1)
        ellipse = cv2.morphologyEx(((red > 150) & (green < 58)).astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4)))
        if ellipse.sum() > 1500:
            x, y, width, height = cv2.boundingRect(ellipse)
            np.testing.assert_allclose(view["boxes"][0], [x, y, x + width, y + height], atol=5)
            checked += 1
    assert checked > 10


def test_views_repeat_and_greyscale_leaves_no_colour(tmp_path):
    first, again = (
        views_of([face(tmp_path)], card("pose", keypoints=EYES, greyscale=True), 5, print)[3] for _ in range(2)
    )
    assert np.array_equal(first["pixels"], again["pixels"])
    assert not np.ptp(first["pixels"], axis=2).any()


def test_an_unreadable_photo_is_named_and_the_rest_are_used(tmp_path):
    good, notices = face(tmp_path), []
    views = views_of([good, replace(good, path=tmp_path / "gone.jpg")], card("detector"), 0, notices.append)
    assert all(views[number]["pixels"].shape == (112, 112, 3) for number in range(8))
    assert "gone.jpg" in notices[0]


@pytest.mark.parametrize(("azimuth_deg", "apparent_deg"), [(0, 0), (90, 90), (16, 22.5), (49, 67.5), (229, -112.5)])
def test_a_flank_looks_square_on_over_a_wider_angle_than_the_front(azimuth_deg, apparent_deg):
    assert apparent_azimuths_deg(azimuth_deg) == pytest.approx(apparent_deg, abs=0.02)


@pytest.mark.parametrize(
    ("probabilities", "azimuth_deg"),
    [({2: 1}, 90), ({6: 1}, 270), ({1: 0.51, 2: 0.49}, 49), ({0: 0.51, 7: 0.49}, 344), ({2: 0.6, 6: 0.4}, 90)],
)
def test_the_true_azimuth_is_read_from_the_classes_round_the_likeliest(probabilities, azimuth_deg):
    row = [probabilities.get(index, 0) for index in range(8)]
    assert true_azimuths_deg(np.array([row])) == pytest.approx(azimuth_deg, abs=0.5)
