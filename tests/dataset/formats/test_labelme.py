import base64

import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import boxes, files, photo, poses, species


def shape(label, kind, *points, group=None):
    return {"label": label, "shape_type": kind, "points": points, "group_id": group}


def read(folder, *shapes):
    return read_data(files(folder, "a.jpg", **{"a.json": {"imagePath": "..\\old\\b.jpg", "shapes": shapes}}))


def test_every_kind_of_area(tmp_path):
    pieces = [shape("yak", "polygon", [x, 0], [x + 9, 0], [x + 9, 9], group=0) for x in (0, 20)]
    data = read(
        tmp_path, shape("yak", "rectangle", [40, 60], [10, 20]), shape("cow", "circle", [50, 50], [53, 54]), *pieces
    )
    assert (species(data), boxes(data)) == (
        [["yak", "cow", "yak"]],
        [[[10, 20, 30, 40], [45, 45, 10, 10], [0, 0, 29, 9]]],
    )


def test_points_are_keypoints_of_their_group_or_box(tmp_path):
    left, right = shape("yak", "rectangle", [0, 0], [60, 60], group=1), shape("yak", "rectangle", [50, 0], [99, 60])
    data = read(tmp_path, left, right, shape("nose", "point", [55, 5], group=1), shape("nose", "point", [90, 9]))
    assert poses(data) == [[[[55, 5, 2]], [[90, 9, 2]]]]
    with pytest.raises(UserError, match="lies in two boxes"):
        read(tmp_path, left, right, shape("nose", "point", [55, 5]))


def test_points_alone_are_a_pose_or_a_herd(tmp_path):
    posed = read(tmp_path, shape("nose", "point", [5, 5]), shape("tail", "point", [50, 9]))
    assert (posed.tasks, poses(posed)) == (("pose",), [[[[5, 5, 2], [50, 9, 2]]]])
    counted = read(tmp_path, *(shape(label, "point", [5, 5]) for label in ("yak", "yak", "cow")))
    assert (counted.geometry, species(counted)) == ("point", [["yak", "yak", "cow"]])


def test_a_picture_inside_the_file_and_a_damaged_neighbour(tmp_path):
    content = photo(tmp_path / "gone.png").read_bytes()
    drawing = {"imagePath": "lost.png", "imageData": base64.b64encode(content).decode(), "shapes": []}
    data = read_data(files(tmp_path / "set", **{"a.json": drawing}))
    assert (data.images[0].path.read_bytes(), data.images[0].size_px, data.notes) == (content, (200, 100), ())
    with pytest.raises(UserError, match=r"b\.json: this is not valid JSON"):
        read_data(files(tmp_path / "set", "b.jpg", **{"b.json": '{"shapes": ['}))
