import pickle

import h5py
import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from tests.label_files import files, poses

pytestmark = pytest.mark.filterwarnings("ignore:.*pickle")

HEADER = "scorer,me,me,me,me\nbodyparts,nose,nose,tail,tail\ncoords,x,y,x,y\n"
TABLE = "labeled-data/v/CollectedData_me"
POSE = [[10.5, 20, 2], [0, 0, 0]]


def write_h5(path, row=("labeled-data", "v", "a.png"), **options):
    pd = pytest.importorskip("pandas")
    columns = pd.MultiIndex.from_product(
        [["me"], ["nose", "tail"], ["x", "y"]], names=["scorer", "bodyparts", "coords"]
    )
    index = pd.MultiIndex.from_tuples([row]) if isinstance(row, tuple) else [row]
    pd.DataFrame([[10.5, 20, np.nan, np.nan]], index, columns).to_hdf(path, key="df_with_missing", **options)


@pytest.mark.parametrize(
    ("table", "animals"),
    [
        (HEADER + "labeled-data\\v\\é.png,10.5,20,,\n", 1),
        (HEADER + "labeled-data/renamed/e\u0301.png,10.5,20,250,NaN\n", 1),
        (
            "scorer;;;me;me;me;me\nbodyparts;;;nose;nose;tail;tail\ncoords;;;x;y;x;y\nlabeled-data;v;é.png;10,5;20;;\n",
            1,
        ),
        (
            "scorer,me,me,me,me,me,me,me,me\nindividuals,a,a,a,a,b,b,single,single\n"
            "bodyparts,nose,nose,tail,tail,nose,nose,rock,rock\ncoords,x,y,x,y,x,y,x,y\nv/é.png,10.5,20,,,50,60,1,1\n",
            2,
        ),
    ],
)
def test_a_table_has_points_and_no_boxes(tmp_path, table, animals):
    data = read_data(files(tmp_path, "labeled-data/v/é.png", **{f"{TABLE}.csv": table}))
    assert (data.tasks, data.skeleton.names, data.images[0].group) == (("pose",), ("nose", "tail"), "v")
    assert (poses(data)[0][0], len(poses(data)[0])) == (POSE, animals)


def test_the_config_chooses_videos_scorer_and_parts(tmp_path):
    named = {
        "config.yaml": "scorer: me\nvideo_sets: {'C:\\films\\v.mp4': {}}\nbodyparts: [nose, ear]\n"
        "skeleton: [[nose, ear]]",
        f"{TABLE}.csv": HEADER + "v/a.png,10.5,20,1,1",
        "labeled-data/v/CollectedData_you.csv": HEADER + "v/a.png,9,9,9,9",
        "labeled-data/removed/CollectedData_me.csv": HEADER + "removed/a.png,9,9,9,9",
    }
    data = read_data(files(tmp_path, "labeled-data/v/a.png", "labeled-data/removed/a.png", **named) / "config.yaml")
    assert (poses(data), data.skeleton.edges) == ([[POSE]], (("nose", "ear"),))
    assert "2 of the tables" in data.notes[0] and data.notes[1].endswith("tail.")


def test_a_row_belongs_to_the_folder_that_it_names(tmp_path):
    table = HEADER + "labeled-data/v/a.png,10.5,20,,\nlabeled-data/w/a.png,90,70,,\n"
    data = read_data(files(tmp_path, "labeled-data/v/a.png", "labeled-data/w/a.png", **{f"{TABLE}.csv": table}))
    assert [(image.group, image.animals.keypoints[0, 0, 0]) for image in data.images] == [("v", 10.5), ("w", 90)]


@pytest.mark.parametrize("given", ["", "frames", "frames/CollectedData_me.csv"])
def test_a_flat_folder(tmp_path, given):
    files(tmp_path, "frames/a.png", **{"frames/CollectedData_me.csv": HEADER + "frames/a.png,10.5,20,,"})
    assert poses(read_data(tmp_path / given)) == [[POSE]]


@pytest.mark.parametrize("options", [{}, {"row": "labeled-data\\v\\a.png"}, {"row": "v/a.png", "format": "table"}])
def test_the_h5_is_what_counts(tmp_path, options):
    write_h5(files(tmp_path, "labeled-data/v/a.png") / f"{TABLE}.h5", **options)
    assert poses(read_data(tmp_path)) == [[POSE]]
    data = read_data(files(tmp_path, **{f"{TABLE}.csv": HEADER + "v/a.png,1,2,3,4"}))
    assert poses(data) == [[POSE]] and "differs" in data.notes[0]


def test_an_h5_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    path = files(tmp_path, "labeled-data/v/a.png") / f"{TABLE}.h5"
    write_h5(path, row="v/a.png", format="table")
    with h5py.File(path, "r+") as file:
        file["df_with_missing"].attrs["non_index_axes"] = np.bytes_(pickle.dumps(Trap(), protocol=0))
    with pytest.raises(UserError, match="Python objects"):
        read_data(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_predictions_are_not_labels(tmp_path):
    files(tmp_path, **{"clipDLC.csv": "scorer,a,a,a\nbodyparts,nose,nose,nose\ncoords,x,y,likelihood\n0,1,2,0.5"})
    with pytest.raises(UserError, match="predictions"):
        read_data(tmp_path / "clipDLC.csv")
