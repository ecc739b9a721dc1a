"""Finding label files, and the pictures that they name."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, cache_dir
from synthgen.dataset.labels import UNKNOWN_SIZE
from synthgen.dataset.naming import split_named
from synthgen.media.photos import PHOTO_SUFFIXES, UnreadablePhoto, photo_size

FRAMES_CACHE = "frames"
SAMPLED_NAMES = (20, 2000)  # more, if none of the first sample is found
MAX_NAMED_FOLDERS = 5
MAX_DROPPED_FOLDERS = 16


def files_in(folder: Path, *patterns: str) -> list[Path]:
    """Leaving out hidden ones, such as macOS's `._` twins."""
    found = {path for pattern in patterns for path in folder.glob(pattern)}
    visible = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return sorted(path for path in visible if path.is_file() and "__MACOSX" not in path.parts[len(folder.parts) :])


def only_one(paths: Sequence[Path], folder: Path) -> Path:
    if len(paths) > 1:
        names = " and ".join(path.relative_to(folder).as_posix() for path in paths[:2])
        raise UserError(f"{folder} holds several sets of labels, such as {names}. Give the file that you mean.")
    return paths[0]


def splits_of_files(files: Sequence[Path], folder: Path) -> dict[Path, str | None]:
    """A folder may hold one label file, or one for each split."""
    splits = {file: split_named(file.name) for file in files}
    return splits if len(set(splits.values()) - {None}) == len(files) > 1 else {only_one(files, folder): None}


def size_or_unknown(path: Path) -> tuple[int, int]:
    try:
        return photo_size(path) if is_file(path) else UNKNOWN_SIZE
    except UnreadablePhoto:
        return UNKNOWN_SIZE  # it is named, and passed over, when its pixels are wanted


def is_file(path: Path) -> bool:
    """`Path.is_file` raises for a name that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


class Disk:
    """Finds names as another machine spelled them. Windows ignores letter case, and macOS stores accents apart."""

    def __init__(self) -> None:
        self._listing = cache(_listing)

    def path(self, folder: Path, name: str) -> Path:
        path = folder / name.replace("\\", "/")
        if os.path.exists(path):  # noqa: PTH110
            return path
        found = folder
        for part in Path(name.replace("\\", "/")).parts:
            spelling = part if part in ("..", "/") else self._listing(found).get(_folded(part))
            if spelling is None:
                return path
            found /= spelling
        return found

    def pictures(self, names: Sequence[str], folders: Iterable[Path], source: Path) -> list[Path]:
        """Where the named pictures are: in one of these folders, perhaps without the first folders of their names,
        which may be those of another machine. One rule serves all, so that a missing picture finds no namesake.
        """
        if not names:
            return []
        folders = [folder for folder in dict.fromkeys(folders) if is_folder(folder)]
        names = [name.replace("\\", "/") for name in names]
        deepest = min(max(name.count("/") for name in names), MAX_DROPPED_FOLDERS)
        for size in SAMPLED_NAMES:
            sample = names[:: max(1, len(names) // size)]
            best, rule = 0, None
            for dropped, folder in ((dropped, folder) for dropped in range(deepest + 1) for folder in folders):
                found = sum(is_file(self.path(folder, name.split("/", dropped)[-1])) for name in sample)
                if found > best and len({name.split("/", dropped)[-1] for name in names}) == len(set(names)):
                    best, rule = found, (folder, dropped)
                if best == len(sample):
                    break
            if rule:
                return [self.path(rule[0], name.split("/", rule[1])[-1]) for name in names]
        example = " ".join(names[0][:200].splitlines())
        raise UserError(
            f"{source}: its images, such as {example}, are not in {source.absolute().parent} "
            "or an `images` folder there."
        )


def usual_folders(label_file: Path, subset: str = "") -> list[Path]:
    """Beside the file, or where COCO, CVAT, VOC and AP-10K put pictures."""
    here = label_file.absolute().parent
    subset = subset or label_file.stem.rpartition("_")[2]
    inside = (f"images/{subset}", "images", "data", subset, "JPEGImages", label_file.stem)
    return [here, *(here / name for name in inside), *(here.parent / name for name in inside), here.parent]


def picture_of(label_file: Path, name: str, disk: Disk) -> Path:
    """Where each picture has its own label file. The two are often renamed together, so their stem comes first."""
    name = name.replace("\\", "/")
    suffixes = dict.fromkeys(filter(None, (Path(name).suffix, *PHOTO_SUFFIXES)))
    names = [*(label_file.stem + suffix for suffix in suffixes), name, name.rpartition("/")[2]]
    here = label_file.absolute().parent
    folders = [here]
    for pictures in ("JPEGImages", "images"):
        folders += [here.parent / pictures, here.parent.parent / pictures / here.name, here / pictures]
    folders.append(here.parent)
    found = (
        disk.path(folder, candidate) for folder in folders if is_folder(folder) for candidate in names if candidate
    )
    return next(filter(is_file, found), here / (names[-1] or names[0]))


def split_of_folder(label_file: Path, root: Path) -> str | None:
    return split_named(" ".join(label_file.relative_to(root).parts[:-1]))


def outside_notes(labels: Path, pictures: Iterable[Path]) -> list[str]:
    """A label file from someone else can name any photo on this machine, which an export would then copy."""
    root = (labels if labels.is_dir() else labels.parent).resolve()
    own = [root.parent if root.name.lower() in ("annotations", "labels") else root, cache_dir(FRAMES_CACHE).resolve()]
    resolved = cache(Path.resolve)
    folders = {resolved(picture).parent if picture.is_symlink() else resolved(picture.parent) for picture in pictures}
    outside = sorted(str(folder) for folder in folders if not any(map(folder.is_relative_to, own)))
    more = f" and {len(outside) - MAX_NAMED_FOLDERS:,} more" if len(outside) > MAX_NAMED_FOLDERS else ""
    named = ", ".join(outside[:MAX_NAMED_FOLDERS]) + more
    return [f"{labels} reads images from outside its own folder: {named}"] if outside else []


def cached_picture(content: bytes, name: str) -> Path:
    """A file for a picture that is stored inside its labels."""
    path = cache_dir(FRAMES_CACHE) / hashlib.sha256(content).hexdigest()[:24] / name
    if not is_file(path) or path.stat().st_size != len(content):
        path.parent.mkdir(exist_ok=True)
        with atomic_write(path) as partial:
            partial.write_bytes(content)
    return path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(folder: Path) -> dict[str, str]:
    try:
        return {_folded(name): name for name in sorted(os.listdir(folder))}  # noqa: PTH208
    except (OSError, ValueError):
        return {}
