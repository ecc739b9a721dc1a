import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.dataset.footage import open_footage
from synthgen.dataset.store import Dataset
from synthgen.dataset.track_tables import MOT_FILE, TableContent, TrackedFrame, track_tables
from synthgen.evaluation.tracks import track_scores
from synthgen.workflows.export import export
from tests.made_up_dataset import header, scene
from tests.made_up_footage import filmed

MEND = "run: pip install --no-deps trackeval tabulate"


def tracked(frames):
    return [
        Detections.of([row["bbox"] for row in rows], track_ids=[row["track_id"] for row in rows]) for rows in frames
    ]


def animals_at(frame):
    """The second leaves, and returns."""
    return {1: (20 + 5 * frame, 30, 30, 14), 7: (500 if frame == 1 else 90, 90, 16, 24), 9: (150, 10 + frame, 9, 9)}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flights")
    config = header(cameras=[{"kind": "flight", "fps": 10}], split={"val": 0.0, "test": 0.0})
    dataset, truth = Dataset.claim(folder / "set", config), []
    for number, count in enumerate((3, 12)):
        record, files = scene(number, [ids for _, ids in filmed([(0, 0)] * count, animals_at)], kind="flight")
        for frame in record["frames"]:
            frame["view"] += 372
        dataset.add_scene(record, files)
        truth.append([[one | {"score": 1} for one in frame["annotations"]] for frame in record["frames"]])
    export(dataset.folder, "mot", folder / "mot")
    return folder / "mot", truth


def scored_from_files(mot, sequences, folder):
    trackeval = pytest.importorskip("trackeval", reason=MEND)
    results = folder / "synthgen-train/ours/data"
    results.mkdir(parents=True)
    for path, frames in zip(sorted(mot.glob("synthgen-train/*")), sequences, strict=True):
        with track_tables(folder, TableContent((), 10)) as tables:
            for frame, animals in zip(open_footage(path).frames(), tracked(frames), strict=True):
                tables.add(TrackedFrame(frame.index + 1, frame.time_s, animals, np.eye(3)))
        (folder / MOT_FILE).rename(results / f"{path.name}.txt")
    places = {"GT_FOLDER": str(mot), "TRACKERS_FOLDER": str(folder), "BENCHMARK": "synthgen", "SPLIT_TO_EVAL": "train"}
    metrics = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity()]
    evaluator = trackeval.Evaluator({"PLOT_CURVES": False, "LOG_ON_ERROR": None})
    found = evaluator.evaluate([trackeval.datasets.MotChallenge2DBox(places)], metrics)[0]
    pooled = found["MotChallenge2DBox"]["ours"]["COMBINED_SEQ"]["pedestrian"]
    return {"hota": pooled["HOTA"]["HOTA"].mean(), "idf1": pooled["Identity"]["IDF1"], "mota": pooled["CLEAR"]["MOTA"]}


def test_trackeval_scores_the_export_against_itself_at_one(exported, tmp_path):
    mot, truth = exported
    assert [[one["track_id"] for one in frame] for frame in truth[0]] == [[1, 7, 9], [1, 9], [1, 7, 9]]
    assert scored_from_files(mot, truth, tmp_path) == pytest.approx({"hota": 1, "idf1": 1, "mota": 1})


def test_our_scores_are_those_that_trackeval_gives_the_files(exported, tmp_path):
    (mot, truth), rng = exported, np.random.default_rng(0)

    def spoiled(one, frame):
        box = np.round(one["bbox"] + rng.uniform(-2, 2, 4), 2).tolist()
        return one | {"bbox": box, "track_id": one["track_id"] + 20 * (frame > one["track_id"])}

    found = [
        [[spoiled(one, frame) for one in animals if rng.random() < 0.8] for frame, animals in enumerate(frames)]
        for frames in truth
    ]
    found[1][5] = []
    ours = track_scores(list(zip(map(tracked, truth), map(tracked, found), strict=True)))
    theirs = scored_from_files(mot, found, tmp_path)
    assert 0.2 < theirs["hota"] < 0.8
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-4)


def test_a_changed_id_costs_association_and_no_detection():
    truth, nothing = [Detections.of([5, 5, 10, 10], track_ids=372)] * 4, [Detections.of()]
    found = truth[:2] + [Detections.of([5, 5, 10, 10], track_ids=3)] * 2
    assert track_scores([(truth, found), (nothing * 2, nothing * 2)]) == {
        "hota": 0.7071,
        "hota_detection": 1,
        "hota_association": 0.5,
        "idf1": 0.5,
        "mota": 0.75,
        "id_switches": 1,
        "individuals": 1,
        "individuals_counted": 2,
        "individuals_error": 1,
    }
    assert track_scores([(truth, nothing * 4)])["hota"] == 0
    assert track_scores([(nothing * 4, found)]) == {}
