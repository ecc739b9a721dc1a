"""The one rule for output folders.

A folder belongs to one command, and one process works in it at a time. Finished results stay until their replacement is
whole. A file that the user has added or changed is never lost.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from synthgen.core.errors import UserError
from synthgen.core.files import OS_METADATA, PARTIAL_PREFIX, patiently, remove_file, sha256_of

PREFIX = ".synthgen-"
# Beside our hidden files, which a copy may lose: the file that shows whose a folder is, and a word near its start.
MARKERS = {
    "render": ("dataset.json", b""),
    "train": ("card.json", b""),
    "survey": ("summary.json", b'"command": "survey"'),  # before the two whose files it has too
    "predict": ("images.json", b'"run"'),
    "track": ("summary.json", b'"run"'),
}
# The pictures that each command draws or copies, which are no new photos of animals.
OWN_PICTURES = {
    "survey": ("overlays", "labels"),
    "predict": ("overlays", "labels"),
    "track": ("flanks", "tracks.mp4"),
    "suggest": ("images",),
}
SCENE_MARKERS = ("plan.json", "frames.json")
RENDERED_LABELS = ("*_mask.png", "*_thermal.png", "*_depth.exr", "*_normals.exr")  # beside a scene's frames
# Any edit changes the size of such a file, so it is not read to see whether it is still ours.
COMPRESSED_SUFFIXES = (".jpg", ".png", ".mp4", ".zip")
READERS_CACHES = ("labels/train.cache", "labels/val.cache", "labels/test.cache")  # Ultralytics makes them again
ANOTHER_FOLDER = "Choose a new or empty folder with -o."


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    command: str
    overwrite: bool | None = None  # also what the user has changed; None if the command has no such option
    exclusive: bool = False  # for folders that other tools read whole, where a stray file would be taken for ours

    @property
    def work(self) -> Path:
        """A hidden folder for what a stopped command resumes from. Remove it when the work is finished."""
        self._hidden("work").mkdir(exist_ok=True)
        return self._hidden("work")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Waits for the other shards. Held while writing what they share."""
        with FileLock(self._hidden("lock")):
            self._finish_replacing()
            yield

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty folder, directly inside this one, whose files then replace the earlier results."""
        with self.locked():
            staging = self._hidden("partial")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            try:
                yield staging
                inventory = {name: _stamp(staging / name) for name in sorted(_files(staging))}
                (staging / self._hidden("json").name).write_text(json.dumps(inventory))
                self.refuse_losses(inventory)
                patiently(staging.rename, self._hidden("ready"))
            except OSError as error:
                if error.errno and (error.filename is None or Path(error.filename).is_relative_to(staging)):
                    error.filename = self.path / Path(error.filename or staging).relative_to(staging)
                raise
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            self._finish_replacing()

    def refuse_losses(self, new_names: Collection[str] = ()) -> None:
        """Fail if replacing the results, by files of these names, would cost the user a file of their own."""
        ours = self._inventory(self.path)
        mend = "Move it, or " + ("choose another folder with -o." if self.overwrite is None else "add --overwrite.")
        for name in _files(self.path) if self.exclusive else (*ours, *new_names):
            path = self.path / name
            if self.overwrite or not path.exists() or (ours and name in READERS_CACHES):
                continue
            if name in ours:
                if ours[name] == _stamp(path):
                    continue
                raise UserError(f"{path} has changed since synthgen wrote it, and would be lost. {mend}")
            if ours or self.exclusive:
                raise UserError(f"{path} is not from `synthgen {self.command}`, and would be lost. {mend}")

    def _finish_replacing(self) -> None:
        """The new results are whole, so this can be taken up wherever a kill left it. The marker arrives last."""
        ready, inventory = self._hidden("ready"), self._hidden("json")
        if (ready / inventory.name).exists():
            marker, new = MARKERS.get(self.command, ("",))[0], self._inventory(ready)
            stale = self._inventory(self.path).keys() - new.keys()
            stale |= set(READERS_CACHES) if self.exclusive else set()
            if marker and (ready / marker).exists():
                remove_file(self.path / marker)
            for name in stale:
                remove_file(self.path / name)
            for folder in sorted({parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True):
                with suppress(OSError):
                    (self.path / folder).rmdir()
            for path in sorted(ready.iterdir(), key=lambda path: (path.name == inventory.name, path.name == marker)):
                _merge(path, self.path / path.name)
        shutil.rmtree(ready, ignore_errors=True)

    def _inventory(self, folder: Path) -> dict[str, int | str]:
        try:
            stamps = json.loads((folder / self._hidden("json").name).read_bytes())
            # Whoever shares a folder must not choose what is deleted outside it.
            return {
                name: stamp for name, stamp in stamps.items() if not Path(name).anchor and ".." not in Path(name).parts
            }
        except (FileNotFoundError, ValueError, AttributeError):
            return {}

    def _hidden(self, ending: str) -> Path:
        return self.path / f"{PREFIX}{self.command}.{ending}"


@contextmanager
def claim(
    folder: Path, command: str, *, part: str = "all", overwrite: bool | None = None, exclusive: bool = False
) -> Iterator[OutputFolder]:
    """Work in a folder that is new, empty or already this command's. Shards and ranks each name a `part`."""
    refuse_other_content(folder, command)
    output, is_new = OutputFolder(folder, command, overwrite, exclusive), not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{PREFIX}{command}.{part}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another `synthgen {command}` is working in {folder}. Wait for it, or choose another folder with -o."
        ) from None
    try:
        if part == "all":
            with output.locked():
                for litter in (*folder.glob(f"{PARTIAL_PREFIX}*"), *folder.glob(f"{PREFIX}*.work/{PARTIAL_PREFIX}*")):
                    litter.unlink(missing_ok=True)
        yield output
    finally:
        lock.release()
        with suppress(OSError):  # it marks the folder as this command's, and on Windows a release deletes it
            Path(lock.lock_file).touch(exist_ok=False)
        if is_new and part == "all" and all(path.suffix == ".lock" for path in folder.rglob("*") if path.is_file()):
            shutil.rmtree(folder, ignore_errors=True)  # a command that was refused leaves nothing


def refuse_other_content(folder: Path, command: str) -> None:
    """`claim` does this too. Call it where slow preparations come before the claim."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. {ANOTHER_FOLDER}")
    # Listed first and checked second: a shard that starts meanwhile marks the folder before it writes anything else.
    names = sorted(path.name for path in folder.glob("*") if not _is_bookkeeping(path.name))
    owner = owner_of(folder)
    if owner not in (None, command):
        raise UserError(f"{folder} holds the results of `synthgen {owner}`. {ANOTHER_FOLDER}")
    if names and owner is None and not any(folder.glob(f"{PREFIX}{command}.*.lock")):
        raise UserError(f"{folder} holds other files, such as {names[0]}. {ANOTHER_FOLDER}")


def owner_of(folder: Path) -> str | None:
    """The command whose results, finished or not, are in the folder."""
    for path in folder.glob(f"{PREFIX}*"):
        if path.suffix != ".lock":
            return path.name.removeprefix(PREFIX).partition(".")[0]
    for command, (name, word) in MARKERS.items():
        with suppress(OSError), (folder / name).open("rb") as file:
            if word in file.read(100):
                return command
    return None


def own_pictures(folder: Path) -> set[str]:
    """The names in a folder that a search for photos must pass over. Results are often kept among the photos."""
    if all((folder / name).is_file() for name in SCENE_MARKERS):
        return {path.name for pattern in RENDERED_LABELS for path in folder.glob(pattern)}
    return set(OWN_PICTURES.get(owner_of(folder) or "", ()))


def refuse_existing(paths: Iterable[Path], overwrite: bool) -> None:
    """The rule for commands that write single files, each with `atomic_write`."""
    for path in paths:
        if path.exists() and not overwrite:
            raise UserError(f"{path} exists, and was left as it is. Choose another name, or add --overwrite.")


def _is_bookkeeping(name: str) -> bool:
    return name in OS_METADATA or name.startswith((PREFIX, PARTIAL_PREFIX))


def _files(folder: Path) -> Iterator[str]:
    """Lazily, so that a user's huge folder is refused at its first file."""
    for path in folder.rglob("*"):
        inside = path.relative_to(folder)
        if not any(map(_is_bookkeeping, inside.parts)) and (path.is_symlink() or not path.is_dir()):
            yield inside.as_posix()


def _stamp(path: Path) -> int | str:
    return path.stat().st_size if path.suffix in COMPRESSED_SUFFIXES else sha256_of(path)[:16]


def _merge(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for path in source.iterdir():
            _merge(path, target / path.name)
    else:
        patiently(source.replace, target)
