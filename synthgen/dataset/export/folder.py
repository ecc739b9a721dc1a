"""An export's folder, in which only an earlier export's untouched files are ever replaced."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from synthgen.core.errors import UserError
from synthgen.core.files import OS_METADATA

INVENTORY = ".synthgen-export.json"
STAGING = ".synthgen-export.partial"
LOCK = ".synthgen-export.lock"
READERS_CACHES = ("labels/train.cache", "labels/val.cache", "labels/test.cache")  # Ultralytics makes them again


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, directly inside `folder`, whose content replaces the earlier export on success."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Choose a new or empty folder with -o.")
    _refuse_others_files(folder)
    is_new, staging = not folder.exists(), folder / STAGING
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"another export is writing to {folder}. Wait for it, or choose another folder.") from None
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        yield staging
        (staging / INVENTORY).write_text(json.dumps(dict(_files(staging))))
        _refuse_others_files(folder)
        # In this order, every file is in the inventory beside it whenever the program is killed.
        for old in folder.iterdir():
            if old.name not in (INVENTORY, STAGING, LOCK):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        for new in sorted(staging.iterdir(), key=lambda path: path.name != INVENTORY):
            new.replace(folder / new.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            (folder / LOCK).unlink(missing_ok=True)
            if is_new:
                folder.rmdir()  # only succeeds if the export failed


def _files(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """Each file's name, size and time. Lazily, so that a user's huge folder is refused at its first file."""
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        is_passed_over = name.startswith((INVENTORY, STAGING, LOCK)) or path.name in OS_METADATA
        if not is_passed_over and (path.is_symlink() or not path.is_dir()):
            status = path.lstat()
            yield name, [status.st_size, status.st_mtime_ns]


def _refuse_others_files(folder: Path) -> None:
    try:
        ours = json.loads((folder / INVENTORY).read_bytes())
    except (FileNotFoundError, ValueError):
        ours = {}
    for name, stamp in _files(folder):
        if ours.get(name) != stamp and not (ours and name in READERS_CACHES):
            cause = "has changed since the last export" if name in ours else "is not from an export"
            raise UserError(f"{folder / name} {cause}, and would be lost. Choose a new or empty folder with -o.")
