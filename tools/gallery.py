"""Draws the README's gallery: python tools/gallery.py docs/gallery.jpg"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.dataset.store import Dataset
from synthgen.media.photos import read_photo
from synthgen.report.overlay import draw_view, drawable
from synthgen.workflows.render import render

# A config, a scene and a frame of it.
PICTURES = (("zebra", 1, 1), ("horse", 0, 1), ("zebra", 2, 3), ("deer", 1, 1), ("cougar", 0, 2), ("cattle", 23, 1))
COLUMNS, SIDE_PX = 3, 480


def picture(name: str, scene: int, number: int) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        render(name, Path(folder), [f"scenes={scene + 1}", "image.size=[640, 480]"], shard=(scene, scene + 1))
        dataset = Dataset.open(Path(folder))
        frame = dataset.scene_record(scene)["frames"][number]
        pixels = read_photo(dataset.folder / frame["file_name"])
        return draw_view(pixels, drawable(frame["annotations"]), dataset.header.skeleton, SIDE_PX, is_truth=True)


if __name__ == "__main__":
    tiles = [picture(*one) for one in PICTURES]
    rows = [np.hstack(tiles[first : first + COLUMNS]) for first in range(0, len(tiles), COLUMNS)]
    Image.fromarray(np.vstack(rows)).save(sys.argv[1], quality=86)
