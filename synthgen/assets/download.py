"""Fetching assets into the cache, checked by hash."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, model_validator

from synthgen.core.errors import UserError
from synthgen.core.files import cache_dir
from synthgen.schema import AnyCase, Schema

TIMEOUT_S = 30


class Download(Schema):
    url: Annotated[str, Field(pattern="^https?://")]
    sha256: Annotated[str, AnyCase, Field(pattern="^[0-9a-f]{64}$")]
    file: str | None = None
    """The name to save it under; by default, the end of the address."""

    @property
    def file_name(self) -> str:
        return self.file or unquote(PurePosixPath(urlsplit(self.url).path).name)

    @model_validator(mode="after")
    def _stays_in_its_folder(self) -> Self:
        # Windows paths know both kinds of slash, and drives.
        path = PureWindowsPath(self.file_name)
        if not path.parts or path.anchor or ".." in path.parts:
            raise ValueError(f'"{self.file_name}" cannot be saved in the cache. Set `file` to a plain name.')
        return self


def download_folder(name: str, downloads: Sequence[Download]) -> Path:
    """Named by content, so that two manifests may use one name for different files."""
    digest = hashlib.sha256("".join(download.sha256 for download in downloads).encode()).hexdigest()
    return cache_dir("assets") / f"{name}-{digest[:12]}"


def fetch_all(name: str, downloads: Sequence[Download]) -> list[Path]:
    return [_fetch(name, download, download_folder(name, downloads) / download.file_name) for download in downloads]


def _fetch(name: str, download: Download, path: Path) -> Path:
    import pooch  # with requests, a noticeable import that most runs never need

    pooch.get_logger().setLevel(logging.WARNING)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_S)
        pooch.retrieve(download.url, f"sha256:{download.sha256}", path.name, path.parent, downloader=downloader)
    except OSError as error:
        response = getattr(error, "response", None)
        cause = error.strerror or type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise UserError(
            f"{name}: could not download {download.url} ({cause}). Check the connection, or save the file as {path}."
        ) from None
    except ValueError:
        raise UserError(
            f"{name}: {download.url} is not the file that the manifest describes: its sha256 differs. It was not kept."
        ) from None
    return path
