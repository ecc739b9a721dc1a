"""Files that the tools themselves saved."""

import pytest

from synthgen.dataset.formats import read_data
from synthgen.workflows.export import export


@pytest.mark.parametrize(
    ("name", "images", "animals", "tasks"),
    [
        ("cvat_boxes", 5, 12, ("detector",)),
        ("cvat_points", 3, 3, ("detector", "pose")),
        ("dlc_dog_single", 25, 25, ("pose",)),
        ("labelme", 3, 4, ("detector",)),
        ("pascal_voc", 5, 12, ("detector",)),
        ("sleap", 1, 2, ("pose",)),
    ],
)
def test_they_are_read_and_exported(shared, tmp_path, name, images, animals, tasks):
    summary = export(shared / "inputs/as_saved" / name, "coco", tmp_path)
    assert (summary.images.total(), summary.animals, read_data(tmp_path).tasks) == (images, animals, tasks)


def test_three_tools_agree_on_the_same_boxes(shared):
    def boxes(name):
        data = read_data(shared / "inputs/as_saved" / name)
        return {image.path.name: sorted(image.animals.boxes_xywh.tolist()) for image in data.images}

    assert boxes("cvat_boxes") == boxes("pascal_voc")
    assert all(found == boxes("pascal_voc")[name] for name, found in boxes("labelme").items())
