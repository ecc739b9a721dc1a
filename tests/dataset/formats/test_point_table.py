import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import boxes, files, species


@pytest.mark.parametrize(
    "table",
    [
        "images,x,y,labels\na.jpg,10.5,20,1\na.jpg,30,40,1\nb.jpg,,,\n",
        "\ufeffSurvey 3\r\n\r\nLabels;Y;X;Images\r\n1;20;10,5;a.jpg\r\n;;;\r\n1;40;30;a.jpg\r\n;;;b.jpg",
    ],
)
def test_herdnets_points(tmp_path, table):
    data = read_data(files(tmp_path, "gt/a.jpg", "gt/b.jpg", **{"gt.csv": table}) / "gt.csv")
    assert (data.geometry, data.tasks, species(data)) == ("point", ("detector",), [["animal"] * 2, []])
    assert data.images[0].animals.centres_px.tolist() == [[10.5, 20], [30, 40]]


def test_a_table_of_boxes_for_each_split(tmp_path):
    table = "images,x_min,y_min,x_max,y_max,labels,species\na.jpg,10,20,40,60,3,topi\n"
    data = read_data(files(tmp_path, "train/a.jpg", "val/a.jpg", **{"train.csv": table, "val.csv": table}))
    assert (data.geometry, boxes(data), species(data)) == ("box", [[[10, 20, 30, 40]]] * 2, [["topi"]] * 2)
    assert [(image.split, image.path.parent.name) for image in data.images] == [("train", "train"), ("val", "val")]


@pytest.mark.parametrize(
    ("row", "message"),
    [("a.jpg,10,,1", "a number as y"), ("a.jpg,10,5,20,1", "expected 4 cells"), ('a.jpg,"1,200",5,1', "thousands")],
)
def test_a_broken_row_is_named(tmp_path, row, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        read_data(files(tmp_path, "a.jpg", **{"gt.csv": f"images,x,y,labels\n{row}"}))
