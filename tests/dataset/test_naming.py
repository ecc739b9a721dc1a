import pytest

from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, ZEBRAPOSE
from synthgen.dataset.formats import check_map_is_used, read_data
from synthgen.dataset.naming import NameMap, may_have_side, mirror_pairs, split_named
from tests.label_files import coco, files


def test_a_keypoint_map_renames_and_drops_points(tmp_path):
    def mapped(text):
        files(tmp_path, "a.jpg", **{"labels.json": coco(), "map.yaml": text})
        return read_data(tmp_path / "labels.json", tmp_path / "map.yaml")

    data = mapped("NOSE: skull\nleft eye:\ncategories: {zebra: horse}\n")
    assert (data.our_points(data.categories[0]), data.names.category("Zebra")) == (["skull", None], "horse")
    assert mapped("nose: right_eye\n").skeleton.flip_order == [1, 0]
    with pytest.raises(UserError, match='Did you mean "nose"'):
        check_map_is_used(tmp_path / "map.yaml", [mapped("noze: skull\n")])
    with pytest.raises(UserError, match='2 points of Zebra are called "nose"'):
        mapped("left_eye: nose\n")
    assert NameMap().category("Ze\u0300bre") == "zèbre"


def test_ap10k_is_known_only_as_a_whole():
    ours = dict(zip(AP10K.names, NameMap().points(AP10K.names), strict=True))
    assert [ours["neck"], ours["left_elbow"], ours["right_hip"]] == [
        "back_front",
        "left_front_knee",
        "right_back_thigh",
    ]
    short = [name.replace("left_", "L_").replace("front_", "F_").replace("_of_", " of ") for name in AP10K.names]
    assert NameMap().points(short) == list(ours.values())
    assert NameMap().points(["neck", "left_elbow"]) == ["neck", "left_elbow"]


def test_published_skeletons_are_read(shared):
    data = read_data(shared / "real/other_skeletons")
    points = {category.name: set(data.our_points(category)) for category in data.categories}
    assert points["ap10k/jaguar"] <= set(ZEBRAPOSE.names)
    assert points["horse10/horse"] & set(ZEBRAPOSE.names) == {"nose"}


def test_sides_are_found_in_names():
    pairs = [
        *[("lf_hoof", "rf_hoof"), ("earleft", "earright"), ("forelegl1", "forelegr1")],
        *[("oreille_gauche", "oreille_droite"), ("œil_droit", "œil_gauche"), ("linkes_ohr", "rechtes_ohr")],
        ("oreja_izquierda", "oreja_derecha"),
    ]
    assert mirror_pairs([*(name for pair in pairs for name in pair), "tail", "shoulder", "l_eye"]) == pairs
    assert {frozenset(pair) for pair in mirror_pairs(ZEBRAPOSE.names)} == set(map(frozenset, ZEBRAPOSE.flip_pairs))


def test_only_a_name_known_to_lie_on_the_midline_has_no_side():
    assert mirror_pairs(["near_fore", "off_fore"]) == []
    unsure = ["near_fore", "off_fore", "sikio_kushoto", "ear_a", "paw2", "lip1", "tail_l", "shoulder", "point_3"]
    assert all(map(may_have_side, unsure))
    midline = set(ZEBRAPOSE.names).difference(*ZEBRAPOSE.flip_pairs) | {"TailBase", "Root of tail", "spine2"}
    assert not any(map(may_have_side, midline))


def test_splits_are_found_in_names():
    names = [
        "Valid",
        "validation",
        "TESTING",
        "instances_train2017",
        "ap10k-val-split1",
        "trainval",
        "train_test",
        "latest",
    ]
    assert list(map(split_named, names)) == ["val", "val", "test", "train", "val", None, None, None]
