import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.dataset.masks import mask_pixels
from tests.label_files import boxes, files, poses, species

BOX = '<box label="yak" xtl="10" ytl="20" xbr="40" ybr="60"/>'


def read(folder, *images):
    elements = [f'<image name="{n}.jpg" width="200" height="100">{shapes}</image>' for n, shapes in enumerate(images)]
    named = {"annotations.xml": f"<annotations>{''.join(elements)}</annotations>"}
    return read_data(files(folder, *(f"images/{n}.jpg" for n in range(len(images))), **named))


def test_every_kind_of_area(tmp_path):
    data = read(
        tmp_path,
        BOX + BOX.replace("/>", ' rotation="90"/>'),
        '<ellipse label="yak" cx="50" cy="50" rx="20" ry="10" rotation="90"/><polyline label="yak" points="1,1;2,2"/>',
        "".join(f'<polygon label="yak" group_id="1" points="{x},0;{x + 9},0;{x + 9},9"/>' for x in (0, 20)),
        '<mask label="yak" rle="1, 2, 2, 1" left="5" top="7" width="3" height="2"/>',
        '<tag label="yak"/>',
        "",
    )
    assert boxes(data) == [
        [[10, 20, 30, 40], [5, 25, 40, 30]],
        [[40, 30, 20, 40]],
        [[0, 0, 29, 9]],
        [[5, 7, 3, 2]],
        [],
        [],
    ]
    assert np.argwhere(mask_pixels(data.images[3].animals.masks[0])).tolist() == [[7, 6], [7, 7], [8, 7]]
    assert [image.has_unmarked_animals for image in data.images] == [False] * 4 + [True, False]
    assert data.notes[0].endswith("of the kind polyline: 1")


def test_a_skeleton_joins_the_box_around_it(tmp_path):
    skeleton = (
        '<skeleton label="yak"><points label="nose" points="15,25"/><points label="tail" occluded="1" points="30,50"/>'
        '<points label="ear" outside="1" points="1,1"/></skeleton>'
    )
    data = read(tmp_path, skeleton + BOX)
    assert (data.tasks, data.skeleton.names) == (("detector", "pose"), ("nose", "tail", "ear"))
    assert (boxes(data), poses(data)) == ([[[10, 20, 30, 40]]], [[[[15, 25, 2], [30, 50, 1], [0, 0, 0]]]])
    assert read(tmp_path, skeleton).tasks == ("pose",)


def test_point_shapes_are_poses_or_herds(tmp_path):
    two, three = (f'<points label="yak" points="{points}"/>' for points in ("15,25;30,50", "1,1;5,5;9,9"))
    posed = read(tmp_path, two + BOX, two + BOX, three + BOX)
    assert [image.animals.has_pose.tolist() for image in posed.images] == [[True], [True], [False]]
    assert "have not 2 points: 1" in posed.notes[0]
    counted = read(tmp_path, two, three)
    assert (counted.geometry, species(counted)) == ("point", [["yak"] * 2, ["yak"] * 3])


def test_tracks_in_a_video(tmp_path):
    track = "".join(BOX.replace('label="yak"', f'frame="{n}" outside="{n // 2}"') for n in (1, 2))
    named = {"annotations.xml": f'<annotations><track id="0" label="yak">{track}</track></annotations>'}
    data = read_data(files(tmp_path, *(f"images/frame_00000{n}.PNG" for n in range(3)), **named))
    assert [image.animals.track_ids.tolist() for image in data.images] == [[], [1], []]


def test_a_projects_subsets_are_its_splits(tmp_path):
    images = "".join(f'<image name="a.jpg" subset="{name}">{BOX}</image>' for name in ("Train", "Validation"))
    named = {"annotations.xml": f"<annotations>{images}</annotations>"}
    data = read_data(files(tmp_path, "images/Train/a.jpg", "images/Validation/a.jpg", **named))
    assert [(image.split, image.path.parent.name) for image in data.images] == [
        ("train", "Train"),
        ("val", "Validation"),
    ]


def test_entities_are_never_expanded(tmp_path):
    files(
        tmp_path,
        **{"annotations.xml": '<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><annotations>&y;</annotations>'},
    )
    with pytest.raises(UserError, match="entities"):
        read_data(tmp_path)


def test_a_coordinate_that_would_overflow_is_refused(tmp_path):
    pose = '<skeleton label="yak"><points label="nose" points="15,25" outside="0"/></skeleton>'
    with pytest.raises(UserError, match="1e308"):
        read(tmp_path, '<polygon label="yak" points="0,0;9,1e308;9,-1"/>' + pose)
