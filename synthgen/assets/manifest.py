"""What each asset is, who made it and where it lives; and finding one by name or path."""

import importlib.util
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from synthgen.assets.download import Download, download_folder, fetch_all
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, sha256_of, shipped_dir
from synthgen.schema import AnyCase, Schema, load, read_yaml, suggestion

Kind = Literal["animal", "hdri", "texture", "prop"]

USER_MANIFEST = "manifest.yaml"
NOT_STATED = "not stated"
SUFFIXES = {
    "animal": (".yaml", ".yml"),
    "hdri": (".hdr", ".exr"),
    "texture": (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp"),
    "prop": (".glb", ".gltf", ".fbx", ".blend"),
}


@dataclass(frozen=True)
class Asset:
    name: str
    kind: str
    path: Path  # for an animal, its rig file or species file
    sha256: str
    licence: str
    credit: str


class Entry(Schema):
    name: str
    kind: Annotated[Kind, AnyCase]
    licence: str = NOT_STATED
    credit: str = NOT_STATED
    path: str | None = None
    """Relative to the manifest, or to `package`. For an animal with downloads, the rig file that describes them."""
    package: Literal["synthgen", "bpy"] | None = None
    sha256: Annotated[str, AnyCase, Field(pattern="^[0-9a-f]{64}$")] | None = None
    """Of `path`."""
    downloads: tuple[Download, ...] = ()
    """Without `path`, the first of these is the asset and the rest are files that it needs."""

    @field_validator("name")
    @classmethod
    def _is_a_word(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w -]*", name):
            raise ValueError(f'"{name}" cannot be a name. Use letters, digits, spaces, "_" and "-".')
        return name

    @model_validator(mode="after")
    def _has_a_file(self) -> Self:
        if not self.path and (not self.downloads or self.kind == "animal"):
            raise ValueError("give `path`, the rig file." if self.kind == "animal" else "give `path` or `downloads`.")
        return self


class Manifest(Schema):
    assets: tuple[Entry, ...]


@dataclass(frozen=True)
class Listing:
    """An entry, and the manifest that holds it."""

    entry: Entry
    manifest: Path

    @property
    def local_file(self) -> Path | None:
        if self.entry.path is None:
            return None
        root = _package_folder(self.entry.package) if self.entry.package else self.manifest.parent
        return (root / Path(self.entry.path).expanduser()).resolve()

    @property
    def pinned_files(self) -> dict[Path, str | None]:
        """Every file that the entry names, with the hash that it should have."""
        folder = download_folder(self.entry.name, self.entry.downloads)
        files: dict[Path, str | None] = {
            folder / download.file_name: download.sha256 for download in self.entry.downloads
        }
        return files | ({self.local_file: self.entry.sha256} if self.local_file else {})


def listings(folders: Sequence[Path] = ()) -> dict[str, Listing]:
    """Every asset by its lower-case name. A later folder's entry replaces an earlier or a shipped one."""
    for folder in folders:
        if not (folder / USER_MANIFEST).is_file():
            raise UserError(f"{folder} is not an asset folder: it has no {USER_MANIFEST}. docs/assets.md shows one.")
    found: dict[str, Listing] = {}
    for path in [
        *sorted(shipped_dir("assets_manifest").glob("*.yaml")),
        *(folder / USER_MANIFEST for folder in folders),
    ]:
        here: dict[str, Listing] = {}
        for entry in load(Manifest, path).assets:
            if here.setdefault(entry.name.lower(), Listing(entry, path)).entry is not entry:
                raise UserError(f'{path}: two assets are called "{entry.name}". Rename one.')
        found |= here
    return found


def named(name: str, known: dict[str, Listing], what: str = "asset") -> Listing:
    if name.lower() not in known:
        raise UserError(
            f'"{name}" is not a known {what}. {suggestion(name.lower(), known) if known else "Give a file."}'
        )
    return known[name.lower()]


def chosen(names: Sequence[str], folders: Sequence[Path]) -> list[Listing]:
    """The named assets or, given no name, all."""
    known = listings(folders)
    return [named(name, known) for name in names] or list(known.values())


def state_of(listing: Listing, *, hashed: bool) -> str:
    """One of ready, not fetched, missing and, if `hashed`, changed."""
    files = listing.pinned_files
    if hashed and any(pin and path.is_file() and sha256_of(path) != pin for path, pin in files.items()):
        return "changed"
    if listing.local_file and not listing.local_file.is_file():
        return "missing"
    return "ready" if all(path.is_file() for path in files) else "not fetched"


def obtain(listing: Listing) -> Asset:
    """Fetch what is absent or damaged, and check every hash."""
    entry, path = listing.entry, listing.local_file
    if path and not path.is_file():
        raise UserError(f"{listing.manifest}, {entry.name}: there is no file {path}.")
    if path and entry.sha256 and (found := sha256_of(path)) != entry.sha256:
        raise UserError(
            f"{listing.manifest}, {entry.name}: {path} has changed; its sha256 is now {found}. "
            "Restore the file, or put that hash in the manifest."
        )
    fetched = fetch_all(entry.name, entry.downloads)
    if path and fetched:
        # A rig file names its model relative to itself, so it goes beside the downloads.
        text, path = path.read_bytes(), fetched[0].with_name(path.name)
        if not path.is_file() or path.read_bytes() != text:
            with atomic_write(path) as partial:
                partial.write_bytes(text)
    path = path or fetched[0]
    return Asset(entry.name, entry.kind, path, sha256_of(path), entry.licence, entry.credit)


def resolve(name_or_path: str, kind: Kind, folders: Sequence[Path] = ()) -> list[Asset]:
    """The assets meant by a manifest name, an absolute file or, except for animals, an absolute folder of files."""
    known = {name: listing for name, listing in listings(folders).items() if listing.entry.kind == kind}
    path = Path(name_or_path)
    if not path.is_absolute():
        return [obtain(named(name_or_path, known, kind))]
    listed = {listing.local_file: listing for listing in known.values() if not listing.entry.downloads}
    return [
        obtain(listed[file.resolve()]) if file.resolve() in listed else _unlisted(file, kind)
        for file in _files_at(path, kind)
    ]


def _files_at(path: Path, kind: Kind) -> list[Path]:
    suffixes = SUFFIXES[kind]
    if not path.exists():
        raise UserError(f"{path}: there is no such file.")
    if kind == "animal" and (path.is_dir() or path.suffix.lower() not in suffixes):
        raise UserError(f"{path} is not a rig file (.yaml). `synthgen rig` makes one from a model.")
    candidates = sorted(path.iterdir()) if path.is_dir() else [path]
    # macOS leaves a hidden "._name.jpg" beside each file on a shared disk.
    files = [file for file in candidates if file.suffix.lower() in suffixes and not file.name.startswith("._")]
    if not files:
        raise UserError(f"{path}: found no {kind} there. Give a {' or '.join(suffixes)} file, or a folder of them.")
    return files


def _unlisted(path: Path, kind: Kind) -> Asset:
    content = read_yaml(path) if kind == "animal" else None
    stated = {str(key).strip().lower(): value for key, value in content.items()} if isinstance(content, dict) else {}
    licence, credit = (str(stated.get(key) or NOT_STATED) for key in ("licence", "credit"))
    return Asset(path.stem, kind, path, sha256_of(path), licence, credit)


def _package_folder(package: str) -> Path:
    # Found without importing it: bpy takes a second to load and crashes on exit.
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise UserError(f"{package} is not installed, and some assets come with it. Install synthgen again.")
    return Path(spec.origin).parent
