"""report.html: what a rendered dataset holds. Totals are exact; the rest comes from a sample of bounded size."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from synthgen.core.records import Annotation, FrameRecord
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.store import Dataset
from synthgen.report.page import Bars, histogram, write_page
from synthgen.report.previews import previews
from synthgen.report.samples import sample_pictures

SAMPLED_ANIMALS = 10_000
SAMPLED_SCENES = 400
MAX_CREDITS = 500

# For each animal, its box's width and height and then its frame's, in pixels.
BoxSizes = Sequence[Sequence[float]]


def write_report(dataset: Dataset, compare: Mapping[str, BoxSizes] | None = None) -> Path:
    """`compare` holds other sets, by name, whose box sizes are drawn beside the dataset's."""
    with dataset.locked():
        return _write_report(dataset, compare)


def _write_report(dataset: Dataset, compare: Mapping[str, BoxSizes] | None) -> Path:
    totals = {split: Counter[str]() for split in dataset.splits}
    drops: Counter[str] = Counter()
    for scene in dataset.finished_scenes():
        outline = dataset.scene_outline(scene)
        herds = [frame["animals"] for frame in outline["frames"]]
        totals[dataset.split_of(scene)].update(scenes=1, frames=len(herds), empty=herds.count(0), animals=sum(herds))
        drops.update(outline["drops"])
    total = sum(totals.values(), Counter())

    frames = sample_frames(dataset)
    animals = [animal for frame in frames for animal in frame["annotations"]]
    sizes = {"this dataset": box_sizes(frames), **(compare or {})}
    shown, close_ups = sample_pictures(dataset, frames)
    return write_page(
        dataset.folder / "report.html",
        "dataset.html",
        title=f"Dataset {dataset.folder.resolve().name}",
        figures={
            "scenes finished": f"{total['scenes']:,} of {dataset.header.config['scenes']:,}",
            "frames": f"{total['frames']:,}",
            "labelled animals": f"{total['animals']:,}",
            "frames with no animal": f"{total['empty']:,}",
            "frames dropped": f"{drops.total():,}",
        },
        videos=previews(dataset, frames),
        frames=shown,
        close_ups=close_ups,
        sampled=len(animals) if len(animals) < total["animals"] else 0,
        charts=_size_charts(sizes) + _label_charts(dataset, frames, animals),
        sizes=[_size_row(name, boxes) for name, boxes in sizes.items() if boxes],
        splits=[
            [name, *(counts[key] for key in ("scenes", "frames", "empty", "animals"))]
            for name, counts in totals.items()
        ],
        drops=drops.most_common(),
        credits=_credits(dataset.header.assets),
        config=yaml.safe_dump(dataset.header.config, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )


def sample_frames(dataset: Dataset) -> list[FrameRecord]:
    """The frames of scenes picked at random, the same ones each time."""
    frames: list[FrameRecord] = []
    animals = 0
    for picked, scene in enumerate(np.random.default_rng(0).permutation(dataset.finished_scenes())[:SAMPLED_SCENES]):
        if animals >= SAMPLED_ANIMALS and picked >= 3:
            break
        added = dataset.scene_record(int(scene))["frames"]
        animals += sum(len(frame["annotations"]) for frame in added)
        frames += added
    return sorted(frames, key=lambda frame: (frame["scene"], frame["view"]))


def box_sizes(frames: Sequence[FrameRecord]) -> BoxSizes:
    return [
        [*animal["bbox"][2:], frame["width"], frame["height"]] for frame in frames for animal in frame["annotations"]
    ]


def _size_charts(sizes: Mapping[str, BoxSizes]) -> list[Bars]:
    sides = {name: [max(box[:2]) for box in boxes] for name, boxes in sizes.items()}
    shares = {name: [100 * max(box[:2]) / max(box[2:]) for box in boxes] for name, boxes in sizes.items()}
    return [
        histogram("Size", "longer side of the box, px", [0, *(2**n for n in range(3, 12))], sides),
        histogram(
            "Size in the frame", "% of the frame's longer side", [0, 1, 2, 4, 8, 15, 25, 40, 60, 80, 100], shares
        ),
    ]


def _size_row(name: str, boxes: BoxSizes) -> list[Any]:
    return [name, len(boxes), *np.percentile([max(box[:2]) for box in boxes], [5, 50, 95]).round().astype(int).tolist()]


def _shares(title: str, values: Sequence[str], order: Sequence[str] = ()) -> Bars:
    counts = Counter(values)
    labels = order or [name for name, _ in counts.most_common(12)] or ["none"]
    return Bars(title, "", labels, {"share": [counts[label] / max(len(values), 1) for label in labels]})


def _label_charts(dataset: Dataset, frames: Sequence[FrameRecord], animals: Sequence[Annotation]) -> list[Bars]:
    visible = [100 * animal["visible_fraction"] for animal in animals]
    elevations = [animal["elevation_deg"] for animal in animals]
    herds = [len(frame["annotations"]) for frame in frames]
    flags = [("unlabelled", "hidden", "visible")[int(flag)] for animal in animals for flag in animal["keypoints"][2::3]]
    return [
        histogram("Visibility", "% of the body in view", range(0, 101, 10), {"animals": visible}),
        _shares("Viewpoint", [animal["viewpoint"] for animal in animals], VIEWPOINTS),
        histogram("Elevation", "degrees of the camera above the animal", range(-10, 91, 10), {"animals": elevations}),
        histogram("Animals in a frame", "animals", [0, *(2**n for n in range(9))], {"frames": herds}),
        _shares("Keypoints", flags, ("visible", "hidden", "unlabelled")),
        _shares("Species", [dataset.header.categories[animal["category_id"] - 1] for animal in animals]),
        _shares("Behaviour", [animal["behaviour"] for animal in animals]),
    ]


def _credits(assets: Sequence[Mapping[str, str]]) -> list[list[str]]:
    rows = [[*(asset[key] for key in ("name", "kind", "licence", "credit")), asset["sha256"][:12]] for asset in assets]
    more = [[f"{len(rows) - MAX_CREDITS:,} more are in dataset.json", "", "", "", ""]]
    return rows if len(rows) <= MAX_CREDITS else rows[:MAX_CREDITS] + more
