from pathlib import Path
from types import SimpleNamespace

import pytest

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.labels import Category, LabelledData
from synthgen.dataset.naming import NameMap

pytest.importorskip("torch")

from synthgen.models.label_map import LabelMap


def skeleton(*names):
    return Skeleton(names, (0.05,) * len(names))


def label_map(ours, theirs, **names):
    run = SimpleNamespace(categories=ours, result_categories=ours, skeleton=skeleton("nose", "tail_base"), folder="run")
    categories = tuple(
        Category(number, name, skeleton(*points)) for number, (name, points) in enumerate(theirs.items())
    )
    return LabelMap.between(run, LabelledData(Path("data"), categories, [], names=NameMap(**names)))


def found(*species):
    return Detections.of(
        [[0, 0, 9, 9]] * len(species), species=species, keypoints=[[1, 2, 0.5, 3, 4, 0.6]] * len(species)
    )


def test_species_and_points_take_the_datas_names_and_order():
    theirs = {"Cow": ("tail", "horn", "Nose"), "Zebra": (), "okapi": ()}
    mapping = label_map(
        ("zebra", "horse", "cattle"), theirs, categories={"cow": "cattle"}, keypoints={"tail": "tail_base"}
    )
    translated = mapping.translate(found("cattle", "horse", "zebra"))
    assert translated.species.tolist() == list(mapping.species) == ["Cow", "Zebra"]
    assert mapping.skeleton.names == ("tail", "horn", "Nose", "nose", "tail_base")
    assert translated.keypoints[..., 0].tolist() == [[3, 0, 1, 0, 0], [0, 0, 0, 1, 3]]


@pytest.mark.parametrize(("ours", "theirs"), [(("zebra", "horse"), "animal"), (("animal",), "okapi")])
def test_an_unnamed_species_matches_any(ours, theirs):
    assert label_map(ours, {theirs: ()}).translate(found(*ours)).species.tolist() == [theirs] * len(ours)


def test_names_that_cannot_be_matched_are_listed():
    with pytest.raises(UserError, match=r"(?s)No category.*okapi.*zebra"):
        label_map(("zebra",), {"okapi": ()})
    with pytest.raises(UserError, match=r"(?s)No keypoint.*horn.*nose"):
        label_map(("zebra",), {"zebra": ("horn",)})
    with pytest.raises(UserError, match=r"(?s)No category.*okapi, tapir"):
        label_map(("animal",), {"okapi": (), "tapir": ()}).refuse_ambiguous_species()
