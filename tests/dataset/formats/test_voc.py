import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import boxes, files

EDGES = "<bndbox><xmin>10</xmin><ymin>20.0</ymin><xmax>40</xmax><ymax>60</ymax></bndbox>"
HEAD = f"<part><name>head</name>{EDGES.replace('40', '15')}</part>"
XML = (
    "<annotation><filename>stale.jpg</filename><size><width>0</width><height>0</height></size>"
    f"<object><name>yak</name>{HEAD}{EDGES}</object><object><name>yak</name><difficult>1</difficult>{EDGES}</object>"
    "</annotation>"
)


@pytest.mark.parametrize(
    ("picture", "named", "split"),
    [
        ("JPEGImages/a.jpg", {"Annotations/a.xml": XML, "ImageSets/Main/val.txt": "a\r\n"}, "val"),
        ("test/a.JPG", {"test/a.xml": XML}, "test"),
        ("a.png", {"a.xml": XML}, None),
    ],
)
def test_layouts(tmp_path, picture, named, split):
    data = read_data(files(tmp_path, picture, **named))
    (image,) = data.images
    assert (image.path, image.size_px, image.split) == (tmp_path / picture, (200, 100), split)
    assert (boxes(data), image.animals.is_crowd.tolist()) == ([[[10, 20, 30, 40]] * 2], [False, True])


def test_a_missing_edge_is_named(tmp_path):
    with pytest.raises(UserError, match=r"a\.xml: expected a number as yak's ymax"):
        read_data(files(tmp_path, "a.jpg", **{"a.xml": XML.replace("<ymax>60</ymax>", "")}))
