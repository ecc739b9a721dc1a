import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import boxes, files, species


def test_cvats_layout_counts_frames_from_one_and_files_from_zero(tmp_path):
    named = {"gt/gt.txt": "1,4,11,21,30,40,1,2,1.0\n2,4,12,21,30,40,0,2,0.5\n", "gt/labels.txt": "cow\nyak\n"}
    data = read_data(files(tmp_path, *(f"img1/frame_00000{n}.jpg" for n in range(3)), **named))
    assert (boxes(data), species(data)) == ([[[10, 20, 30, 40]], [[11, 20, 30, 40]], []], [["yak"], ["yak"], []])
    assert [image.animals.is_crowd.tolist() for image in data.images] == [[False], [True], []]


def test_an_empty_cell_does_not_shift_the_others(tmp_path):
    with pytest.raises(UserError, match="line 1: expected a number"):
        read_data(files(tmp_path, "img1/000001.jpg", **{"gt/gt.txt": "1,4,,21,30,40,1,1,1.0,\n"}))
