"""A GeoTIFF of any size, read in overlapping windows."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError
from rasterio import features
from rasterio.enums import MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.dataset.detection_store import Window, WindowGround
from synthgen.media.contrast import stretch
from synthgen.media.photos import UnreadablePhoto
from synthgen.survey.tags import corners_px

CORE_PX, MARGIN_PX = 2688, 192  # an animal of twice the margin is whole in the window whose core holds its middle
MAX_WINDOWS = 200_000
OUTLINE_STEP_PX = 8
SMALLEST_BORDER = 2000  # in those steps squared: a smaller patch of pure white or black is in the picture
CACHE_BYTES = 256 * 2**20

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def windows_of(path: Path) -> list[Window]:
    """Empty for a TIFF that is no map."""
    with _opened(path) as mosaic:
        if not mosaic.crs or mosaic.transform.is_identity:
            return []
        width, height = mosaic.width, mosaic.height
        _corners_deg(mosaic, (0, 0, width, height))
    if width * height > MAX_WINDOWS * CORE_PX**2:
        raise UserError(f"{path} has over {MAX_WINDOWS * CORE_PX**2 / 1e12:.1f} million megapixels. Cut it into parts.")
    return [
        (left, top, min(x + CORE_PX + MARGIN_PX, width) - left, min(y + CORE_PX + MARGIN_PX, height) - top)
        for y in range(0, max(height - MARGIN_PX, 1), CORE_PX)
        for x in range(0, max(width - MARGIN_PX, 1), CORE_PX)
        for left, top in [(max(x - MARGIN_PX, 0), max(y - MARGIN_PX, 0))]
    ]


def read_window(path: Path, window: Window) -> Pixels:
    with _opened(path) as mosaic:
        indexes = [1, 2, 3] if mosaic.count >= 3 else [1]
        bands = np.moveaxis(mosaic.read(indexes, window=rasterio.windows.Window(*window)), 0, -1)
        if bands.dtype != np.uint8:
            return stretch(bands, mosaic.nodata)
    return np.ascontiguousarray(bands) if len(indexes) == 3 else bands.repeat(3, axis=2)


def ground_of(path: Path, window: Window, pixels: Pixels) -> WindowGround:
    left, top, width, height = window
    with _opened(path) as mosaic:
        corners_deg = _corners_deg(mosaic, window)
        is_inner = np.array([left > 0, top > 0, left + width < mosaic.width, top + height < mosaic.height])
        sample = pixels[::OUTLINE_STEP_PX, ::OUTLINE_STEP_PX]
        if MaskFlags.all_valid in mosaic.mask_flag_enums[0]:  # then the ground is set in plain white or black
            is_ground = (sample.max(axis=2) > 0) & (sample.min(axis=2) < 255)
        else:
            is_ground = mosaic.dataset_mask(window=rasterio.windows.Window(*window), out_shape=sample.shape[:2]) > 0
    is_ground = features.sieve(is_ground.astype(np.uint8), min(SMALLEST_BORDER, is_ground.size // 10 + 1))
    scale = rasterio.Affine.scale(width / is_ground.shape[1], height / is_ground.shape[0])
    patches = [shapely.geometry.shape(patch) for patch, _ in features.shapes(is_ground, is_ground > 0, transform=scale)]
    core = shapely.box(*np.where(is_inner, (1, 1, -1, -1), 0) * MARGIN_PX + (0, 0, width, height))
    outline = shapely.union_all(patches).simplify(OUTLINE_STEP_PX).intersection(core).buffer(0)
    return WindowGround(corners_deg, outline.wkt)


def _corners_deg(mosaic: rasterio.DatasetReader, window: Window) -> list[list[float]]:
    columns, rows = (corners_px(window[2:])[:, :2] + window[:2]).T
    x, y = mosaic.xy(rows, columns, offset="ul")
    try:
        to_degrees = Transformer.from_crs(mosaic.crs.to_wkt(), "EPSG:4326", always_xy=True)
        return list(np.column_stack(to_degrees.transform(x, y, errcheck=True)).tolist())
    except ProjError:
        raise UserError(f"{mosaic.name}: its coordinates are no place on Earth. Export it in UTM or WGS 84.") from None


@contextmanager
def _opened(path: Path) -> Iterator[rasterio.DatasetReader]:
    try:
        # Under the same name, GDAL's other formats could point at other files, or at the network.
        with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES), rasterio.open(path.absolute(), driver="GTiff") as mosaic:
            yield mosaic
    except RasterioError:
        raise UnreadablePhoto(f"{path}: this is damaged, or is not a TIFF.") from None
