"""Cache entries that are checked before use, so that one that was cut short or emptied is made again."""

import hashlib
import json
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from synthgen.core.arrays import save_arrays, to_plain
from synthgen.core.files import PARTIAL_PREFIX, cache_dir, patiently


def cached(section: str, name: str, make: Callable[[Path], object]) -> Path:
    """The entry of this name. Unless it is whole, `make` first writes it, as a file or a folder, at the path given."""
    path = cache_dir(section) / name
    if not is_whole(path):
        with FileLock(path.with_name(f"{name}.lock")):
            if not is_whole(path):
                with new_entry(path) as partial:
                    make(partial)
    return path


def cached_arrays(value: Any) -> Path:
    """Save a dataclass into the cache under the hash of its content, so that equal paths mean equal data."""
    arrays: dict[str, Any] = {}
    digest = hashlib.sha256(json.dumps(to_plain(value, arrays)).encode())
    for array in arrays.values():
        digest.update(array.tobytes())
    return cached("arrays", f"{digest.hexdigest()}.npz", lambda path: save_arrays(path, value))


def is_whole(path: Path) -> bool:
    try:
        return _checksum_file(path).read_bytes() == _checksum(path)
    except FileNotFoundError:
        return False


@contextmanager
def new_entry(path: Path) -> Iterator[Path]:
    """Yield a path at which to write what then replaces `path`. The caller keeps other writers away."""
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=path.parent, ignore_cleanup_errors=True) as scratch:
        partial = Path(scratch, path.name)
        yield partial
        checksum = _checksum(partial)
        if path.is_dir():
            shutil.rmtree(path)
        patiently(partial.replace, path)
        _checksum_file(path).write_bytes(checksum)


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc32")


def _checksum(path: Path) -> bytes:
    checksum = 0
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return b"%08x" % checksum
