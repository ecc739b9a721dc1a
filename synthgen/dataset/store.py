"""A rendered dataset on disk: a header, and a folder per scene that appears whole or not at all."""

import json
import math
import os
import reprlib
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from synthgen.config import Config
from synthgen.core.arrays import from_plain, to_plain
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, patiently
from synthgen.core.output import OutputFolder, refuse_other_content
from synthgen.core.records import SceneRecord
from synthgen.core.skeleton import Skeleton

FORMAT_VERSION = 1
HEADER_FILE = "dataset.json"
# A scene's annotations are most of its bytes. Kept apart, they can be copied or passed over without parsing.
FRAMES_FILE = "frames.json"
ANNOTATIONS_FILE = "annotations.json"
COMMAND = "render"
FILE_KEYS = ("file_name", "mask_file", "depth_file", "normals_file", "thermal_file")
PARTIAL_FOLDER = ".partial"


@dataclass(frozen=True)
class Header:
    config: dict[str, Any]
    assets: list[dict[str, Any]]  # name, kind, sha256, licence, credit
    categories: tuple[str, ...]  # a category's id is its index + 1
    skeleton: Skeleton


def scene_folder(scene: int) -> str:
    return f"scenes/{scene:06d}"


def frame_rate_of(frame: Mapping[str, Any], cameras: Sequence[Mapping[str, Any]]) -> float | None:
    """Frames a second, where the frame is part of a video; None for a still. `cameras` are those of the config."""
    return next((camera.get("fps") for camera in cameras if camera["kind"] == frame.get("camera_kind")), None)


def compact_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


@dataclass(frozen=True)
class Dataset:
    folder: Path
    header: Header

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        path = folder / HEADER_FILE
        if not path.is_file():
            cause = f"it has no {HEADER_FILE}" if folder.exists() else "there is no such folder"
            raise UserError(f"{folder} is not a rendered dataset: {cause}. Give a folder that `synthgen render` wrote.")
        try:
            stored = json.loads(path.read_bytes())
            version = stored.pop("format_version")
            if version > FORMAT_VERSION:
                raise UserError(
                    f"{path} has format version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade it."
                )
            return cls(folder, from_plain(Header, stored))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UserError(f"{path} is damaged, or was not written by synthgen. Choose another folder.") from None

    @classmethod
    def claim(cls, folder: Path, header: Header) -> "Dataset":
        """Create the dataset, or resume or extend the one that the same config and assets began."""
        wanted = cls(folder, from_plain(Header, json.loads(compact_json(to_plain(header)))))
        refuse_other_content(folder, COMMAND)
        folder.mkdir(parents=True, exist_ok=True)
        # A plain resume takes no lock, so that a shard need not wait for another's assembly.
        dataset = wanted._covered_by_stored()
        if dataset is None:
            with wanted.locked():
                dataset = wanted._covered_by_stored()
                if dataset is None:
                    dataset = wanted
                    stored = {"format_version": FORMAT_VERSION, **to_plain(wanted.header)}
                    with atomic_write(folder / HEADER_FILE) as partial:
                        _write_durably(partial, json.dumps(stored, indent=1).encode())
        dataset._clear_beaten_partials()
        return dataset

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held while writing the top JSON and HTML files, so any partial one that is there was left by a dead run."""
        with OutputFolder(self.folder, COMMAND).locked():
            for stale in (*self.folder.glob(".partial-*.json"), *self.folder.glob(".partial-*.html")):
                stale.unlink(missing_ok=True)
            yield

    @property
    def splits(self) -> tuple[str, ...]:
        return ("train", "val", "test") if self.header.config["split"].get("test") else ("train", "val")

    def split_of(self, scene: int) -> str:
        """Deals scenes out evenly by their number alone, so that extending a dataset moves none."""
        val, test = (Fraction(str(self.header.config["split"].get(name, 0))) for name in ("val", "test"))
        if _is_dealt(scene, val):
            return "val"
        rank_among_rest = scene - math.ceil(scene * val)
        return "test" if test and _is_dealt(rank_among_rest, test / (1 - val)) else "train"

    def finished_scenes(self, split: str | None = None) -> list[int]:
        scenes = sorted(int(path.name) for path in (self.folder / "scenes").glob("*") if path.name.isdecimal())
        return [scene for scene in scenes if split is None or self.split_of(scene) == split]

    def is_whole(self, scene: int) -> bool:
        """Whether it is finished, and none of its files has since been deleted or emptied, or its labels cut short."""
        try:
            frames = self.scene_outline(scene)["frames"]
            with (self.folder / scene_folder(scene) / ANNOTATIONS_FILE).open("rb") as annotations:
                annotations.seek(-2, os.SEEK_END)
                if annotations.read() not in (b"[]", b"}]"):
                    return False
            return all(
                (self.folder / frame[key]).stat().st_size for frame in frames for key in FILE_KEYS if key in frame
            )
        except (UserError, OSError):
            return False

    def scene_outline(self, scene: int) -> dict[str, Any]:
        """The scene's record with each frame's annotations replaced by their number, `animals`. Quick to read."""
        return self._read(scene, FRAMES_FILE)

    def scene_record(self, scene: int) -> SceneRecord:
        record = self._read(scene, FRAMES_FILE)
        annotations = iter(self._read(scene, ANNOTATIONS_FILE))
        for frame in record["frames"]:
            frame["annotations"] = [next(annotations) for _ in range(frame.pop("animals"))]
        return record

    def scene_records(self, split: str | None = None) -> Iterator[SceneRecord]:
        return map(self.scene_record, self.finished_scenes(split))

    def add_scene(self, record: SceneRecord, files: dict[str, bytes]) -> None:
        """Store a scene and its files, named relative to the dataset. A whole copy that is there already stays."""
        inside = scene_folder(record["scene"])
        frames = [
            {key: value for key, value in frame.items() if key != "annotations"}
            | {"animals": len(frame["annotations"])}
            for frame in record["frames"]
        ]
        contents = {Path(name).relative_to(inside): data for name, data in files.items()} | {
            Path(FRAMES_FILE): compact_json({**record, "frames": frames}),
            Path(ANNOTATIONS_FILE): compact_json(
                [label for frame in record["frames"] for label in frame["annotations"]]
            ),
        }
        target = self.folder / inside
        partial = self.folder / PARTIAL_FOLDER / f"{target.name}-{uuid.uuid4().hex}"
        try:
            for name, data in contents.items():
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                _write_durably(partial / name, data)
            target.parent.mkdir(exist_ok=True)
            if target.is_dir():
                self._mend_scene(record["scene"], partial)
            else:
                patiently(partial.rename, target)
        except OSError:
            if not self.is_whole(record["scene"]):
                raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        self._clear_beaten_partials()

    def _mend_scene(self, scene: int, fresh: Path) -> None:
        """File by file, so that anything else in its folder stays. Until the last one it counts as damaged."""
        target = self.folder / scene_folder(scene)
        with self.locked():
            if not self.is_whole(scene):
                (target / FRAMES_FILE).unlink(missing_ok=True)
                for path in sorted(fresh.iterdir(), key=lambda path: path.name == FRAMES_FILE):
                    patiently(path.replace, target / path.name)

    def _read(self, scene: int, name: str) -> Any:
        path = self.folder / scene_folder(scene) / name
        try:
            return json.loads(path.read_bytes())
        except (ValueError, FileNotFoundError):
            raise damaged_scene(path) from None

    def _covered_by_stored(self) -> "Dataset | None":
        """The stored dataset, unless there is none yet or it has fewer scenes than this one."""
        if not (self.folder / HEADER_FILE).exists():
            return None
        stored = Dataset.open(self.folder)
        differences = _differences(stored.header, self.header)
        if differences:
            raise UserError(
                f"{self.folder} holds a dataset that was made with other settings:\n  "
                + "\n  ".join(differences)
                + "\nChoose another folder with -o, or go back to those settings."
            )
        return stored if stored.header.config["scenes"] >= self.header.config["scenes"] else None

    def _clear_beaten_partials(self) -> None:
        """A partial copy of a whole scene can never be used, so it may go whether or not its writer lives."""
        for partial in (self.folder / PARTIAL_FOLDER).glob("*-*"):
            number = partial.name.partition("-")[0]
            if number.isdecimal() and self.is_whole(int(number)):
                shutil.rmtree(partial, ignore_errors=True)


def damaged_scene(path: Path) -> UserError:
    return UserError(f"{path} is missing or damaged. Repeat `synthgen render`, which makes that scene again.")


def _is_dealt(number: int, share: Fraction) -> bool:
    return math.ceil(number * share) > math.ceil((number - 1) * share)


def _write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _flattened(value: Any, key: str) -> dict[str, Any]:
    """Leaves by the dotted keys that --set takes. A list of plain values is one leaf."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {key.lstrip("."): value}
    return {name: leaf for step, item in value.items() for name, leaf in _flattened(item, f"{key}.{step}").items()}


def _through_current_schema(config: dict[str, Any]) -> dict[str, Any]:
    """Keys that were added since it was stored get their defaults."""
    try:
        return Config.model_validate(config).model_dump(mode="json")
    except ValidationError:
        return config


def _settings(header: Header) -> dict[str, Any]:
    config = _through_current_schema(header.config)
    settings = _flattened({key: value for key, value in config.items() if key != "scenes"}, "")
    for asset in header.assets:
        settings.setdefault(f"the hash of {asset['kind']} {asset['name']}", []).append(asset["sha256"][:12])
    return settings | {"the categories": header.categories, "the keypoints": header.skeleton.names}


def _differences(stored: Header, wanted: Header) -> list[str]:
    was, now = _settings(stored), _settings(wanted)

    def shown(settings: dict[str, Any], key: str) -> str:
        if key not in settings:
            return "absent"
        return f'"{settings[key]}"' if isinstance(settings[key], str) else reprlib.repr(settings[key])

    return [
        f"{key} was {shown(was, key)}, and is now {shown(now, key)}"
        for key in was | now
        if was.get(key) != now.get(key)
    ]
