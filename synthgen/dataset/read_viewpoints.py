"""Reading crops with viewpoints: a folder per class, or a CSV of `image_path, pose`."""

from collections.abc import Iterable
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labelled import ANY_SPECIES, Labelled, Row, coco_of
from synthgen.dataset.read_table import read_table
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES, UnreadablePhoto, name_on_disk, photo_size
from synthgen.schema import suggestion

SPLITS = ("train", "val", "test")
COLUMNS = ("image_path", "pose")
# The five-label spelling, "upfrontright", is read too. A bare "up" shows no side.
LABELS_OF_SPELLING: dict[str, Row] = {
    **{name.replace("-", ""): {"viewpoint": name} for name in VIEWPOINTS},
    **{"up" + name.replace("-", ""): {"viewpoint": name, "from_above": True} for name in VIEWPOINTS},
    "up": {"from_above": True},
}


def _squeezed(name: str) -> str:
    return normalise_name(name).replace("_", "")


def viewpoint_labels(name: str, place: str) -> Row:
    """The fields of an annotation that a viewpoint's name stands for."""
    if _squeezed(name) not in LABELS_OF_SPELLING:
        raise UserError(f'{place}: "{name}" is not a viewpoint. {suggestion(name, VIEWPOINTS)}')
    return LABELS_OF_SPELLING[_squeezed(name)]


def has_class_folders(folder: Path) -> bool:
    parents = [folder, *(folder / split for split in SPLITS)]
    return any(_squeezed(path.name) in LABELS_OF_SPELLING for parent in parents for path in parent.glob("*/"))


def read_class_folders(folder: Path) -> Labelled:
    crops = []
    for path in files_under(folder, PHOTO_SUFFIXES):
        parts = path.relative_to(folder).parts
        split = parts[0] if parts[0] in SPLITS else ""
        inside = parts[1:] if split else parts
        if len(inside) > 1 and not inside[0].startswith("_"):
            crops.append(("/".join(parts), viewpoint_labels(inside[0], str(path.parent)), split))
    return _labelled(folder, folder, crops)


def read_viewpoint_table(path: Path) -> Labelled:
    rows = iter(read_table(path))
    header = next(
        (names for _, row in rows if {*COLUMNS} <= {*(names := [normalise_name(cell) for cell in row])}), None
    )
    if header is None:
        raise UserError(f"{path}: expected a row that names the columns {' and '.join(COLUMNS)}.")
    crops = []
    for line, row in rows:
        cells = dict(zip(header, row, strict=False))
        name, pose = (cells.get(column, "") for column in COLUMNS)
        if normalise_name(name) == COLUMNS[0]:
            continue  # the header again, where two files were joined
        if not (name and pose):
            raise UserError(f"{path}, line {line}: {COLUMNS[bool(name)]} is empty. Fill it in, or remove the row.")
        name = name_on_disk(path.parent, name.replace("\\", "/"))
        if not (path.parent / name).is_file():
            raise UserError(f"{path}, line {line}: there is no file {name}. Paths are relative to this table.")
        crops.append((name, viewpoint_labels(pose, f"{path}, line {line}"), cells.get("split", "").lower()))
    return _labelled(path, path.parent, crops)


def _labelled(source: Path, root: Path, crops: Iterable[tuple[str, Row, str]]) -> Labelled:
    images, annotations = [], []
    for number, (name, labels, split) in enumerate(crops, 1):
        try:
            width, height = photo_size(root / name)
        except UnreadablePhoto:
            width = height = 1  # it is named, and passed over, when its pixels are wanted
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        images[-1] |= {"split": split} if split in SPLITS else {}
        annotations.append({"image_id": number, "category_id": 1, "bbox": [0, 0, width, height], **labels})
    return Labelled(source, root, coco_of(images, annotations, [{"id": 1, "name": ANY_SPECIES}]), has_boxes=False)
