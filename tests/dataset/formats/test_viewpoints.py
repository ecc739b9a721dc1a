import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import files


@pytest.mark.parametrize(
    "table",
    [
        None,
        "image_path,pose\nback/b.jpg,back\nfront-left/é a.jpg,front-left\n",
        "\ufeffSurvey 3\r\n\r\nPose;Image Path\r\nBACK;back\\b.jpg\r\n;\r\nFront Left; front-left/é a.jpg\r\n",
        "image_path,pose\nback/b.jpg,back\nfront-left/e\u0301 a.jpg,front-left\n",
    ],
)
def test_folders_or_a_table(tmp_path, table):
    files(tmp_path, "front-left/é a.jpg", "back/b.jpg", "_reference.png", **{"poses.csv": table or ""})
    data = read_data(tmp_path / "poses.csv" if table else tmp_path)
    assert [image.file_name for image in data.images] == ["back/b.jpg", "front-left/é a.jpg"]
    assert [image.animals.viewpoints[0] for image in data.images] == ["back", "front-left"]
    assert data.tasks == ("viewpoint",)


def test_a_split_is_understood_or_refused(tmp_path):
    def read(*splits):
        table = "image_path,pose,split\n" + "".join(f"a.jpg,left,{split}\n" for split in splits)
        return [image.split for image in read_data(files(tmp_path, "a.jpg", **{"t.csv": table}) / "t.csv").images]

    assert read("Validation", "valid", "testing", "Training", "") == ["val", "val", "test", "train", None]
    with pytest.raises(UserError, match='line 2: "tset" is not a split'):
        read("tset")
    folders = read_data(files(tmp_path / "set", "Testing/left/a.jpg", "valid/left/a.jpg"))
    assert [image.split for image in folders.images] == ["test", "val"]
