"""What the HTML pages share: templates, charts and inline pictures. A page is one file."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.files import atomic_write

JPEG_QUALITY = 82
PAGE_MARK = b'<meta name="generator" content="synthgen">'


@dataclass(frozen=True)
class Picture:
    uri: str
    caption: str


@dataclass(frozen=True)
class Bars:
    """Shares from 0 to 1. With one more label than bars, the labels are the edges of a histogram's bins."""

    title: str
    x_title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Lines:
    """Points whose y runs from 0 to 1, and whose x runs from 0 to `x_end`."""

    title: str
    x_title: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    x_end: float = 1.0


@dataclass(frozen=True)
class ScatterPlot:
    """Pairs of counts that ought to be equal, each with how often it occurs."""

    title: str
    x_title: str
    y_title: str
    pairs: Mapping[tuple[int, ...], int]


def histogram(title: str, x_title: str, edges: Sequence[float], samples: Mapping[str, Sequence[float]]) -> Bars:
    """Values beyond the edges count in the outer bins."""
    series = {
        name: (np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / max(len(values), 1)).tolist()
        for name, values in samples.items()
    }
    return Bars(title, x_title, [f"{edge:g}" for edge in edges], series)


def inline(image_rgb: Pixels, caption: str) -> Picture:
    jpeg = cv2.imencode(".jpg", image_rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    return Picture(f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}", caption)


def is_own_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return PAGE_MARK in file.read(1000)


def write_page(path: Path, template: str, **content: Any) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("synthgen.report.templates", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as partial:
        templates.get_template(template).stream(content).dump(str(partial), "utf-8")
    return path
