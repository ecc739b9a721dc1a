"""Draws the docs' galleries.

python tools/gallery.py scenes docs/gallery.jpg
python tools/gallery.py species docs/species.jpg
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.animals.builtin import builtin_species, load_species, preview
from synthgen.dataset.store import Dataset
from synthgen.media.photos import read_photo
from synthgen.report.overlay import draw_view, drawable
from synthgen.workflows.render import render

# A config, a scene and a frame of it.
PICTURES = (("zebra", 1, 1), ("horse", 0, 1), ("zebra", 2, 3), ("deer", 1, 1), ("cougar", 0, 2), ("cattle", 23, 1))
COLUMNS, SIDE_PX = 3, 480
SPECIES_COLUMNS = 5


def picture(name: str, scene: int, number: int) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        render(name, Path(folder), [f"scenes={scene + 1}", "image.size=[640, 480]"], shard=(scene, scene + 1))
        dataset = Dataset.open(Path(folder))
        frame = dataset.scene_record(scene)["frames"][number]
        pixels = read_photo(dataset.folder / frame["file_name"])
        return draw_view(pixels, drawable(frame["annotations"]), dataset.header.skeleton, SIDE_PX, is_truth=True)


def species_tile(name: str, path: Path) -> np.ndarray:
    """The tallest body from the side, the front and above, then the whole family."""
    species = load_species(path)
    family = [preview.specimen(species, body, body) for body in range(len(species.bodies))]
    tallest = [family[np.argmax([body.height for body in species.bodies])]]
    left = [preview.draw(tallest, preview.SIDE, (210, 150), name), preview.draw(tallest, preview.FRONT, (90, 150))]
    below = [
        preview.draw(tallest, preview.ABOVE, (110, 70)),
        preview.draw(preview.in_a_row(family), preview.SIDE, (190, 70)),
    ]
    return np.vstack([np.hstack(left), np.hstack(below)])


if __name__ == "__main__":
    kind, output = sys.argv[1:]
    if kind == "species":
        tiles, columns = [species_tile(name, path) for name, path in builtin_species().items()], SPECIES_COLUMNS
    else:
        tiles, columns = [picture(*view) for view in PICTURES], COLUMNS
    rows = [np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)]
    Image.fromarray(np.vstack(rows)).save(output, quality=86)
