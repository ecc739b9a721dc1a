"""MOTChallenge sequences, laid out as TrackEval reads them."""

import configparser
import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pydantic import RootModel

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.dataset.formats.files import files_in, is_file, size_or_unknown
from synthgen.dataset.formats.marks import Mark, MarkedImage, labelled_data, numbered_categories
from synthgen.dataset.formats.parsing import number, read_json, read_table, read_text, reading
from synthgen.dataset.formats.writing import ExportSummary, save_image, sequences
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.naming import split_named
from synthgen.dataset.store import frame_rate_of
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES
from synthgen.schema import validate

BENCHMARK = "synthgen"
INFO_FILE = "seqinfo.ini"
TRUTH_FILE = "gt/gt.txt"
SPECIES_FILE = "gt/species.json"  # ours: each track's species
CLASSES_FILE = "gt/labels.txt"  # CVAT's: each class's name
UNSTATED = (1.0, 1.0, -1.0)  # whether a row is considered, its class and its visibility


def is_mot(path: Path) -> bool:
    return path.is_dir() and bool(_sequence_folders(path))


def _sequence_folders(folder: Path) -> list[Path]:
    return [path.parents[1] for path in files_in(folder, TRUTH_FILE, f"*/{TRUTH_FILE}", f"*/*/{TRUTH_FILE}")]


def read_mot(folder: Path) -> LabelledData:
    marked: list[MarkedImage] = []
    attributes: dict[str, float] = {}
    for sequence in _sequence_folders(folder):
        facts = _facts(sequence / INFO_FILE)
        photos = files_under(sequence / facts.get("imdir", "img1"), PHOTO_SUFFIXES)
        if not photos:
            raise UserError(f"{sequence}: there are no frames in {facts.get('imdir', 'img1')}.")
        # CVAT counts its frames' names from 0, and a missing frame must not move the others.
        numbered = all(photo.stem.isdecimal() and int(photo.stem) for photo in photos)
        frames = {int(photo.stem) if numbered else index: photo for index, photo in enumerate(photos, 1)}
        marks = _marks(sequence)
        for frame in sorted(frames.keys() | marks.keys()):
            photo = frames.get(frame, photos[0].with_name(f"{frame:06d} (frame)"))
            name, group = photo.relative_to(folder).as_posix(), sequence.absolute().name
            split = split_named(sequence.absolute().parent.name.rpartition("-")[2]) if sequence != folder else None
            image = LabelledImage(len(marked) + 1, name, photo, size_or_unknown(photo), split=split, group=group)
            marked.append((image, marks[frame]))
        with reading(sequence / INFO_FILE):
            attributes |= {"fps": number(facts["framerate"], "a frameRate")} if "framerate" in facts else {}
    names = sorted({str(mark.category_id) for _, marks in marked for mark in marks}) or [ANY_SPECIES]
    return replace(labelled_data(folder, numbered_categories(names, marked), marked), attributes=attributes)


def _facts(path: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(path) if is_file(path) else "")
    except configparser.Error:
        raise UserError(f"{path}: expected `[Sequence]`, then lines of `key=value`.") from None
    return {key: value for section in parser.values() for key, value in section.items()}


def _marks(sequence: Path) -> dict[int, list[Mark]]:
    species_file, classes_file = sequence / SPECIES_FILE, sequence / CLASSES_FILE
    species = (
        validate(RootModel[dict[int, str]], read_json(species_file), species_file).root if is_file(species_file) else {}
    )
    classes = dict(enumerate(read_text(classes_file).strip().splitlines(), 1)) if is_file(classes_file) else {}
    marks = defaultdict(list)
    for line, row in read_table(sequence / TRUTH_FILE):
        with reading(f"{sequence / TRUTH_FILE}, line {line}"):
            while not row[-1]:
                row.pop()
            if len(row) < 6:
                raise ValueError(f"expected frame, id, left, top, width and height, found {len(row)} cells")
            frame, track, left, top, width, height, *rest = map(number, row[:9])
            if min(width, height) < 0 or frame < 1:
                raise ValueError("expected a frame from 1, and a box's left, top, width and height")
        considered, kind, visible = [*rest, *UNSTATED[len(rest) :]][:3]
        name = species.get(int(track)) or classes.get(int(kind), ANY_SPECIES).strip()
        # Pixels count from 1 here.
        mark = Mark(name, [left - 1, top - 1, width, height], track=int(track) if track >= 0 else None)
        mark.is_crowd = not considered
        mark.attributes = {"visible_fraction": visible} if 0 <= visible <= 1 else {}
        marks[int(frame)].append(mark)
    return marks


def write_mot(data: LabelledData, folder: Path, summary: ExportSummary) -> None:
    """A sequence for each scene's flight."""

    def frame_rate(image: LabelledImage) -> float | None:
        if "ring_camera" in image.attributes:
            return None  # the studio's cameras film one animal at once
        return frame_rate_of(image.attributes, data.attributes.get("cameras", ())) or data.attributes.get("fps")

    names: dict[str, list[str]] = defaultdict(list)
    for split, sequence, images in sequences(filter(frame_rate, data.images), data.rendered):
        names[split].append(f"scene-{sequence}")
        ordered = sorted(images, key=lambda image: image.attributes.get("view", 0))
        _write_sequence(folder / f"{BENCHMARK}-{split}" / names[split][-1], ordered, frame_rate(ordered[0]), summary)
    if not names:
        raise UserError(f"{data.source} has no sequences. Render a dataset with a camera of `kind: flight`.")
    (folder / "seqmaps").mkdir()
    for split, in_split in names.items():
        (folder / "seqmaps" / f"{BENCHMARK}-{split}.txt").write_text("\n".join(["name", *in_split, ""]), "utf-8")


def _write_sequence(folder: Path, images: list[LabelledImage], fps: float | None, summary: ExportSummary) -> None:
    rows, species = [], {}
    for frame, image in enumerate(images, 1):
        suffix, animals = Path(save_image(image, folder / "img1", f"{frame:06d}")).suffix, image.animals
        for row, visible in enumerate(animals.attribute("visible_fraction", 1)):
            (x, y, width, height), track = animals.boxes_xywh[row], int(animals.track_ids[row])
            # TrackEval scores class 1 alone, so the species go in a file of their own.
            box = f"{x + 1:g},{y + 1:g},{width:g},{height:g}"
            rows.append(f"{frame},{track},{box},{0 if animals.is_crowd[row] else 1},1,{visible:.4g}\n")
            species[track] = str(animals.species[row])
        summary.count(image, len(animals))
    (folder / TRUTH_FILE).parent.mkdir()
    (folder / TRUTH_FILE).write_text("".join(rows))
    (folder / SPECIES_FILE).write_text(json.dumps(species, sort_keys=True))
    facts = {"name": folder.name, "imDir": "img1", "frameRate": f"{fps:g}", "seqLength": len(images)}
    facts |= {"imWidth": images[0].size_px[0], "imHeight": images[0].size_px[1], "imExt": suffix}
    text = "[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in facts.items())
    (folder / INFO_FILE).write_text(text, encoding="utf-8")
