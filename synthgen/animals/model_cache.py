"""Model files as arrays. Blender reads each one once, and its scene is emptied when it does."""

import json
from pathlib import Path
from typing import Any

from filelock import FileLock

from synthgen.blender.model import MODEL_SUFFIXES
from synthgen.blender.process import BlenderFailure, BlenderProcess
from synthgen.core.cache import is_whole, new_entry
from synthgen.core.errors import UserError
from synthgen.core.files import cache_dir, code_hash, fingerprint, relative_path

MAX_MODEL_BYTES = 2_000_000_000
ARCHIVES = (".zip", ".rar", ".7z")  # as model sites deliver them
READER_CODE = (
    "core/mesh.py",
    "blender/model.py",
    "blender/open_*.py",
    "blender/bake_materials.py",
    "blender/read_*.py",
)


def read_cached(function: str, path: Path, blender: BlenderProcess, **options: Any) -> tuple[Path, list[Path]]:
    """The arrays that a function of `blender.read_model` saves, and every file that they were read from."""
    path = path.resolve()
    if not path.is_file():
        raise UserError(f"{path}: there is no such model file.")
    if path.suffix.lower() not in MODEL_SUFFIXES:
        mend = "Unpack it, and give the model inside." if path.suffix.lower() in ARCHIVES else "Export it as .glb."
        raise UserError(f"{path}: a model must be one of {', '.join(MODEL_SUFFIXES)}. {mend}")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise UserError(f"{path}: a model file may hold at most {MAX_MODEL_BYTES:,} bytes. Decimate it.")
    key = fingerprint(function, json.dumps(options), path, path.suffix.lower(), code_hash(READER_CODE))
    # Only Blender knows which other files a model needs, so their names are kept from the last reading.
    listing = cache_dir("models") / f"{key}.json"

    def entry(names: list[str]) -> tuple[Path, list[Path]]:
        files = [(path.parent / name).resolve() for name in names]
        contents = [file if file.is_file() else "missing" for file in files]
        return listing.with_name(f"{fingerprint(key, *contents)}.npz"), [path, *files]

    with FileLock(listing.with_suffix(".lock")):
        if is_whole(listing) and is_whole((found := entry(json.loads(listing.read_bytes())))[0]):
            return found
        fresh = listing.with_suffix(".fresh.npz")
        try:
            read = blender.call(f"read_model.{function}", path=path, output=fresh, **options)
        except BlenderFailure as failure:
            raise UserError(f"{path}: Blender failed on this file ({failure}). Download or export it again.") from None
        names = [relative_path(Path(file), path.parent) for file in read]
        found = entry(names)
        with new_entry(found[0]) as partial:
            fresh.replace(partial)
        with new_entry(listing) as partial:
            partial.write_text(json.dumps(names))
        return found
