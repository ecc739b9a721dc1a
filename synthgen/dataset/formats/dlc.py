"""DeepLabCut projects, and single folders of its labelled frames."""

import csv
import importlib.util
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

from synthgen.core.arrays import Floats
from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.files import Disk, files_in, is_file, is_folder, size_or_unknown
from synthgen.dataset.formats.marks import VISIBLE, Mark, labelled_data, skeleton_of
from synthgen.dataset.formats.parsing import holds, number, read_table, reading
from synthgen.dataset.formats.writing import ExportSummary, points_in_frame, save_image, sequences
from synthgen.dataset.labels import UNKNOWN_SIZE, Category, LabelledData, LabelledImage
from synthgen.dataset.naming import split_named
from synthgen.schema import read_yaml, validate

SCORER = "synthgen"
CONFIG_FILE = "config.yaml"
FRAMES_FOLDER = "labeled-data"
TABLES = ("CollectedData_*.h5", "CollectedData_*.csv")
NO_INDIVIDUAL = "single"  # the owner of landmarks, which is no animal
NO_NUMBER = ("", "nan", "na", "n/a", "#n/a", "null")

Names = Annotated[list[str], BeforeValidator(lambda value: [] if value in (None, "MULTI!") else value)]


class _Config(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    scorer: str | None = None
    video_sets: dict[str, Any] | None = None
    croppedtraining: bool | None = None
    bodyparts: Names = []
    multianimalbodyparts: Names = []
    individuals: Names = []
    skeleton: list[list[str]] | None = None


@dataclass(frozen=True)
class _Table:
    frames: list[str]  # each row's picture, as a path inside the project
    columns: list[tuple[str, str, str]]  # individual, body part, and x or y
    values: Floats


def is_dlc(path: Path) -> bool:
    if path.is_dir():
        return (path / FRAMES_FOLDER).is_dir() or bool(_loose_tables(path))
    if path.name == CONFIG_FILE:
        return (path.parent / FRAMES_FOLDER).is_dir() or holds(path, b"bodyparts")
    if path.suffix.lower() == ".csv":
        return path.name.startswith("CollectedData_") or holds(path, b"bodyparts", b"coords")
    return path.suffix.lower() == ".h5"


def _loose_tables(folder: Path) -> list[Path]:
    return files_in(folder, *TABLES, *(f"*/{pattern}" for pattern in TABLES))


def read_dlc(path: Path) -> LabelledData:
    """What DeepLabCut would train on: the videos, scorer, individuals and body parts that config.yaml lists."""
    project = path if path.is_dir() else path.parent
    config, notes = _Config(), list[str]()
    if path.is_dir() or path.name == CONFIG_FILE:
        if is_file(project / CONFIG_FILE):
            config = validate(_Config, read_yaml(project / CONFIG_FILE) or {}, project / CONFIG_FILE)
        tables = {file: _read_twins(file, notes) for file in _table_files(project, config, notes)}
    else:
        tables = {path: _read_table(path)}

    in_tables = dict.fromkeys(
        part for table in tables.values() for who, part, _ in table.columns if who != NO_INDIVIDUAL
    )
    names = config.multianimalbodyparts or config.bodyparts or list(in_tables)
    if not in_tables.keys() & set(names):
        raise UserError(f"{project}: the labels have none of the body parts of {CONFIG_FILE}.")
    if removed := [part for part in in_tables if part not in names]:
        notes.append(f"{project}: body parts that {CONFIG_FILE} does not list are left out: {', '.join(removed)}.")

    disk, poses = Disk(), {}
    for file, table in tables.items():
        for frame, pose in zip(table.frames, _poses(table, names, config.individuals), strict=True):
            poses[_picture(frame, file.parent, disk)] = pose
    marked = []
    for index, (picture, pose) in enumerate(poses.items(), 1):
        name = (picture.relative_to(project) if picture.is_relative_to(project) else picture).as_posix()
        video, size_px = picture.parent.name, size_or_unknown(picture)
        split = split_named(video.partition("_")[0]) if config.scorer == SCORER else None
        pose = pose if size_px == UNKNOWN_SIZE else points_in_frame(pose, size_px)
        image = LabelledImage(index, name, picture, size_px, split=split, group=video)
        marked.append((image, [Mark(1, keypoints=points) for points in pose if points[:, 2].any()]))
    with reading(project):
        skeleton = skeleton_of(names, [edge for edge in config.skeleton or () if len(edge) == 2])
    data = labelled_data(project, [Category(1, ANY_SPECIES, skeleton)], marked)
    return replace(data, geometry="none", notes=tuple(notes))


def _table_files(project: Path, config: _Config, notes: list[str]) -> list[Path]:
    """Of each pair of twins, the .h5, from which DeepLabCut trains. If its rules leave no table, it takes them all."""
    frames = project / FRAMES_FOLDER
    found = _loose_tables(frames if frames.is_dir() else project)
    found = list({file.with_suffix(""): file for file in found}.values())
    if not found:
        raise UserError(f"{project}: there is no {FRAMES_FOLDER}/*/CollectedData_*.csv. Save the labels in DeepLabCut.")
    ending = "_cropped" if config.croppedtraining else ""
    videos = {normalise_name(PureWindowsPath(video).stem + ending) for video in config.video_sets or ()}
    scored = [file for file in found if file.stem == f"CollectedData_{config.scorer}"] or found
    used = [file for file in scored if normalise_name(file.parent.name) in videos] or scored
    if unused := sorted(set(found) - set(used)):
        notes.append(
            f"{project}: {len(unused)} of the tables, such as {unused[0].relative_to(project).as_posix()}, "
            f"are left out, since {CONFIG_FILE} does not name their video or scorer."
        )
    return used


def _read_twins(file: Path, notes: list[str]) -> _Table:
    twin = file.with_suffix(".csv")
    if file == twin or not is_file(twin):
        return _read_table(file)
    try:
        table = _read_table(file)
    except UserError as error:
        notes.append(f"{error} {twin.name} is read instead.")
        return _read_table(twin)
    copy = _read_table(twin)
    if copy.values.shape != table.values.shape or not np.allclose(copy.values, table.values, atol=0.01, equal_nan=True):
        notes.append(f"{twin} differs from {file.name}, which is read, as in DeepLabCut. Delete that to use the CSV.")
    return table


def _read_table(file: Path) -> _Table:
    if file.suffix.lower() == ".csv":
        return _read_csv(file)
    from synthgen.dataset.formats.pandas_hdf import read_frame

    rows, keys, values = read_frame(file)
    if not keys or any(not isinstance(key, tuple) or len(key) not in (3, 4) for key in keys):
        raise UserError(f"{file}: expected DeepLabCut's columns: scorer, bodyparts and coords.")
    if any(key[-1] == "likelihood" for key in keys):
        raise _predictions(file)
    columns = [(str(key[1]) if len(key) == 4 else "", str(key[-2]), str(key[-1])) for key in keys]
    return _Table(["/".join(row) for row in rows], columns, values)


def _read_csv(file: Path) -> _Table:
    rows = read_table(file)
    titles = [row[0].lower() for _, row in rows[:20]]
    if "coords" not in titles or "bodyparts" not in titles[: titles.index("coords")]:
        raise UserError(f"{file}: expected DeepLabCut's header rows: scorer, bodyparts and coords.")
    header = {title: row for title, (_, row) in zip(titles[: titles.index("coords") + 1], rows, strict=False)}
    axes = [cell.lower() for cell in header["coords"]]
    if "likelihood" in axes:
        raise _predictions(file)
    places = [place for place, axis in enumerate(axes) if axis in ("x", "y")]
    individuals = header.get("individuals", [""] * len(axes))
    if not places or min(len(individuals), len(header["bodyparts"])) <= places[-1]:
        raise UserError(f"{file}: the header must give a body part, and x or y, for each column.")
    frames, values = [], []
    for line, row in rows[titles.index("coords") + 1 :]:
        if row[0].lower() in header and row == header[row[0].lower()]:
            continue  # the header again, where two files were joined
        if len(row) <= places[-1] or any(row[len(axes) :]):
            raise UserError(f"{file}, line {line}: expected {places[-1] + 1} cells, found {len(row)}.")
        with reading(f"{file}, line {line}"):
            cells = (row[place] for place in places)
            values.append(
                [np.nan if cell.lower() in NO_NUMBER else number(cell, "a number or nothing") for cell in cells]
            )
        frames.append("/".join(filter(None, row[: places[0]])))  # in one cell or in three
    columns = [(individuals[place], header["bodyparts"][place], axes[place]) for place in places]
    if len(set(columns)) < len(columns):
        raise UserError(f"{file}: two columns have the same body part and axis. Keep one.")
    return _Table(frames, columns, np.reshape(values, (len(frames), len(columns))))


def _predictions(file: Path) -> UserError:
    return UserError(f"{file} holds DeepLabCut's predictions, not labels. Give its CollectedData file, or its project.")


def _poses(table: _Table, names: list[str], wanted: list[str]) -> Floats:
    """(rows, individuals, points, 3)."""
    present = list(dict.fromkeys(who for who, _, _ in table.columns if who != NO_INDIVIDUAL))
    individuals = {who: index for index, who in enumerate([who for who in present if who in wanted] or present)}
    parts = {name: index for index, name in enumerate(names)}
    places = np.full((len(table.frames), len(individuals), len(names), 2), np.nan)
    for (who, part, axis), values in zip(table.columns, table.values.T, strict=True):
        if who in individuals and part in parts and axis in ("x", "y"):
            places[:, individuals[who], parts[part], "xy".index(axis)] = values
    labelled = np.isfinite(places).all(axis=-1, keepdims=True)
    return np.where(labelled, np.concatenate([places, np.full(labelled.shape, VISIBLE)], axis=-1), 0)


def _picture(frame: str, folder: Path, disk: Disk) -> Path:
    """A row may name a frame in another video's folder. If there is no such folder, this one has been renamed."""
    *parents, name = frame.replace("\\", "/").split("/")
    named = disk.path(folder.parent, parents[-1]) if parents and parents[-1] not in ("", ".", "..") else folder
    return disk.path(named if is_folder(named) else folder, name)


def write_dlc(data: LabelledData, folder: Path, summary: ExportSummary) -> None:
    """A folder of labelled frames for each scene or video."""
    tables: dict[str, dict[str, Floats]] = defaultdict(dict)
    videos, bare_frames, most_animals = {}, 0, 1
    for split, sequence, images in sequences(data.images, data.rendered):
        video = f"{split}_{sequence}"
        for index, image in enumerate(images):
            most_animals = max(most_animals, len(image.animals))
            animals = summary.single(image.animals, {"no keypoints": ~image.animals.has_pose})
            if not len(animals):
                # DeepLabCut does not train on an empty row, and pandas reads a leading one as part of the header.
                bare_frames += 1
                continue
            points = points_in_frame(animals.keypoints, image.size_px)
            name = save_image(image, folder / FRAMES_FOLDER / video, f"img{index:05d}")
            tables[video][name] = np.where(points[..., 2:] > 0, points[..., :2], np.nan).ravel()
            videos[f"videos/{video}.mp4"] = {"crop": "0, {}, 0, {}".format(*image.size_px)}
            summary.count(image, len(animals))

    parts = body_parts(data.skeleton)
    individuals = [f"animal{index + 1}" for index in range(most_animals)]
    levels = {"scorer": [SCORER], "individuals": individuals, "bodyparts": parts, "coords": ["x", "y"]}
    if most_animals == 1:
        del levels["individuals"]
    with_hdf = can_write_hdf()
    for video, table in tables.items():
        rows = {
            (FRAMES_FOLDER, video, name): np.pad(
                values, (0, 2 * most_animals * len(parts) - len(values)), constant_values=np.nan
            )
            for name, values in table.items()
        }
        _write_csv(folder / FRAMES_FOLDER / video / f"CollectedData_{SCORER}.csv", levels, rows)
        if with_hdf:
            path = folder / FRAMES_FOLDER / video / f"CollectedData_{SCORER}.h5"
            write_hdf(path, levels, np.array(list(rows.values())), list(rows))

    edges = [[parts[a], parts[b]] for a, b in data.skeleton.edge_indices]
    config = _config(videos, parts, edges, individuals) | {"project_path": str(folder.parent.absolute())}
    (folder / CONFIG_FILE).write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")
    if bare_frames:
        summary.notes.append(f"Frames left out, no keypoints: {bare_frames:,}")
    if not with_hdf:
        summary.notes.append(
            "DeepLabCut trains from an .h5 twin of each CSV. For those, `pip install pandas tables` and export again."
        )


def _write_csv(path: Path, levels: dict[str, list[str]], rows: dict[tuple[str, str, str], np.ndarray]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        for level, names in zip(levels, np.meshgrid(*levels.values(), indexing="ij"), strict=True):
            table.writerow([level, "", "", *names.ravel()])
        for image, values in rows.items():
            table.writerow([*image, *("" if math.isnan(value) else value for value in values.tolist())])


def body_parts(skeleton: Skeleton) -> list[str]:
    """A spreadsheet would run a cell that starts with one of these signs."""
    return [re.sub(r"^(?=[-=+@\s])", "_", name) for name in skeleton.names]


def can_write_hdf() -> bool:
    return all(importlib.util.find_spec(name) for name in ("pandas", "tables"))


def write_hdf(path: Path, levels: dict[str, list[str]], values: Floats, images: Sequence[tuple[str, ...]] = ()) -> None:
    """Rows that name no images are numbered."""
    import pandas as pd

    columns = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    table = pd.DataFrame(values, pd.MultiIndex.from_tuples(images) if images else None, columns)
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
