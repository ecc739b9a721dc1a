"""A DeepLabCut project, with a folder of labelled frames for each scene."""

import csv
import importlib.util
import math
import re
import warnings
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from synthgen.dataset.export.source import Source, Tally, points_in_frame

SCORER = "synthgen"
FRAMES_FOLDER = "labeled-data"


def write_dlc(source: Source, folder: Path, tally: Tally) -> None:
    # A spreadsheet would run a cell that starts with one of these.
    parts = [re.sub(r"^(?=[-=+@\s])", "_", name) for name in source.skeleton.names]
    individuals = [f"animal{number + 1}" for number in range(max(source.most_animals, 1))]
    levels = {"scorer": [SCORER], "individuals": individuals, "bodyparts": parts, "coords": ["x", "y"]}
    if len(individuals) == 1:
        del levels["individuals"]
    with_hdf = all(importlib.util.find_spec(name) for name in ("pandas", "tables"))

    videos, bare_frames = {}, 0
    for (split, group), frames in groupby(source.frames, lambda frame: (frame.split, frame.group)):
        video = folder / FRAMES_FOLDER / f"{split}_{group}"
        rows = {}
        for number, frame in enumerate(frames):
            animals = tally.kept(frame, {"no keypoints": lambda one: not one["num_keypoints"]})
            if not animals:
                # DeepLabCut does not train on an empty row, and pandas reads a leading one as part of the header.
                bare_frames += 1
                continue
            places = np.full((len(individuals), len(parts), 2), np.nan)
            for place, animal in zip(places, animals, strict=False):
                points = points_in_frame(animal["keypoints"], frame.record)
                place[points[:, 2] > 0] = points[points[:, 2] > 0, :2]
            rows[FRAMES_FOLDER, video.name, frame.save(video, f"img{number:05d}")] = places.ravel()
            videos[f"videos/{video.name}.mp4"] = {"crop": f"0, {frame.record['width']}, 0, {frame.record['height']}"}
            tally.count(frame, len(animals))
        if rows:
            _write_csv(video / f"CollectedData_{SCORER}.csv", levels, rows)
        if rows and with_hdf:
            _write_hdf(video / f"CollectedData_{SCORER}.h5", levels, rows)

    edges = [[parts[a], parts[b]] for a, b in source.skeleton.edge_indices]
    config = _config(videos, parts, edges, individuals) | {"project_path": str(folder.parent.absolute())}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")
    if bare_frames:
        tally.notes.append(f"Frames left out, no keypoints: {bare_frames:,}")
    if not with_hdf:
        tally.notes.append(
            "DeepLabCut trains from an .h5 twin of each CSV. For those, `pip install pandas tables` and export again."
        )


def _write_csv(path: Path, levels: dict[str, list[str]], rows: dict[tuple[str, str, str], np.ndarray]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        for level, names in zip(levels, np.meshgrid(*levels.values(), indexing="ij"), strict=True):
            table.writerow([level, "", "", *names.ravel()])
        for image, values in rows.items():
            table.writerow([*image, *("" if math.isnan(value) else value for value in values.tolist())])


def _write_hdf(path: Path, levels: dict[str, list[str]], rows: dict[tuple[str, str, str], np.ndarray]) -> None:
    import pandas as pd

    columns = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    table = pd.DataFrame(np.array(list(rows.values())), pd.MultiIndex.from_tuples(list(rows)), columns)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*pickle")  # pandas stores index names so, and DeepLabCut expects it
        table.to_hdf(path, key="df_with_missing", mode="w")


def _config(videos: dict[str, Any], parts: list[str], edges: list[list[str]], individuals: list[str]) -> dict[str, Any]:
    several = len(individuals) > 1
    # Columns are slots, filled anew in each frame, so they carry no identity.
    herd = {"identity": False, "individuals": individuals, "uniquebodyparts": [], "multianimalbodyparts": parts}
    return {
        "Task": "synthgen",
        "scorer": SCORER,
        "date": "Jan1",  # only part of the names of folders that DeepLabCut makes
        "multianimalproject": several,
        **(herd | {"default_track_method": "ellipse"} if several else {}),
        "bodyparts": "MULTI!" if several else parts,
        "skeleton": edges,
        "video_sets": videos,
        "engine": "pytorch",
        "TrainingFraction": [0.95],
        "iteration": 0,
        "default_net_type": "resnet_50",
        "default_augmenter": "albumentations",
        "snapshotindex": -1,
        "detector_snapshotindex": -1,
        "batch_size": 8,
        "cropping": False,
        "pcutoff": 0.6,
        "dotsize": 4,
        "alphavalue": 0.7,
        "colormap": "rainbow",
        "skeleton_color": "black",
    }
