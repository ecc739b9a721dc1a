"""Where synthgen keeps its files, and how it writes them whole or not at all."""

import hashlib
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parents[1]
PathLike = str | os.PathLike[str]
OS_METADATA = (".DS_Store", "Thumbs.db", "desktop.ini")
PARTIAL_PREFIX = ".partial-"
HOLDS_OPEN_FILES = sys.platform == "win32"
WAITS_FOR_OPEN_FILE_S = (0.01, 0.05, 0.2, 0.5, 1, 2)


def shipped_dir(name: str) -> Path:
    """`configs` or `assets_manifest`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE_DIR / name
    return inside if inside.is_dir() else PACKAGE_DIR.parent / name


def cache_dir(name: str) -> Path:
    """A folder for things that can be made or fetched again."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "synthgen"
    folder = Path(os.environ.get("SYNTHGEN_CACHE") or default).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def relative_path(path: Path, start: Path) -> str:
    """With forward slashes. It stays absolute if it is on another of Windows' drives."""
    path, start = path.absolute(), start.absolute()
    return Path(os.path.relpath(path, start) if path.drive.lower() == start.drive.lower() else path).as_posix()


def patiently(change: Callable[[Path], object], path: Path) -> None:
    """Replace or delete `path`. Windows refuses while a file is open, as each new one is in a virus scanner."""
    for wait_s in WAITS_FOR_OPEN_FILE_S if HOLDS_OPEN_FILES else ():
        with suppress(PermissionError):
            change(path)
            return
        time.sleep(wait_s)
    try:
        change(path)
    except PermissionError as error:
        if not HOLDS_OPEN_FILES:
            raise
        cause = "it is read-only, or open in another program. Close it there, and run this again"
        raise PermissionError(error.errno, cause, path) from None


def remove_file(path: Path) -> None:
    patiently(lambda file: file.unlink(missing_ok=True), path)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary name, with the same suffix, that replaces `path` once the block succeeds."""
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        patiently(partial.replace, path)
    except OSError as error:
        if error.errno and str(error.filename or partial) == str(partial):
            error.filename = path  # a full disk names no file
        raise
    finally:
        remove_file(partial)


def fingerprint(*parts: Path | str) -> str:
    """A cache key from texts and the contents of files. Generated things include the code that makes them."""
    digests = (sha256_of(part) if isinstance(part, Path) else part for part in parts)
    return hashlib.sha256("\n".join(digests).encode(errors="replace")).hexdigest()


@cache
def code_hash(patterns: tuple[str, ...]) -> str:
    """Part of a cache key, so that a change to the code never meets a stale entry. Patterns start at the package."""
    matches = {pattern: sorted(PACKAGE_DIR.glob(pattern)) for pattern in patterns}
    if unmatched := [pattern for pattern, files in matches.items() if not files]:
        raise FileNotFoundError(f"no source file matches {', '.join(unmatched)}; was it moved?")
    return fingerprint(*(file for files in matches.values() for file in files))
