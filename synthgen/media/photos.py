"""Users' photos, as upright 8-bit RGB."""

import logging
import os
import re
import struct
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.media.contrast import stretch

PLAIN_SUFFIXES = (".jpg", ".jpeg", ".png")
PHOTO_SUFFIXES = (
    *PLAIN_SUFFIXES,
    *(".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".heic", ".heif", ".hif", ".avif", ".webp", ".bmp"),
    *(".jp2", ".ppm", ".pgm"),
)
RAW_SUFFIXES = (
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".srf", ".raf", ".orf", ".rw2", ".rwl"),
    *(".pef", ".srw", ".x3f", ".3fr", ".fff", ".iiq", ".gpr", ".erf", ".mrw", ".raw"),
)
RAW_CAUSE = "raw camera files are not read. Export it as JPEG or TIFF."
# Pillow knows more, and opens some of those by starting another program.
FORMATS = ("JPEG", "PNG", "TIFF", "HEIF", "AVIF", "WEBP", "BMP", "GIF", "JPEG2000", "PPM")
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
JPEG_END = b"\xff\xd9"
DISK_BLOCK_BYTES = 4096
MAX_EXIF_BYTES = 200_000
MAX_MEGAPIXELS = 178  # Pillow's own limit
MAX_TIFF_BYTES = 8 * MAX_MEGAPIXELS * 10**6
STRIP_ROWS = 64
# By EXIF orientation: whether rows and columns are swapped, and then OpenCV's code for a flip.
TURNS = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}
# What the decoders raise for a damaged file.
DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    ArithmeticError,
    struct.error,
)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
for library in ("tifffile", "PIL", "imagecodecs"):  # they would print each odd tag
    logging.getLogger(library).addHandler(logging.NullHandler())
    warnings.filterwarnings("ignore", category=UserWarning, module=rf"{library}\.")
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # from 89 megapixels, which survey cameras pass


class UnreadablePhoto(UserError):
    """One file of many: the work goes on without it."""


@dataclass(frozen=True)
class _Header:
    size_px: tuple[int, int]  # before it is turned
    orientation: int

    @property
    def upright_size_px(self) -> tuple[int, int]:
        is_sideways = self.orientation in TURNS and TURNS[self.orientation][0]
        return self.size_px[::-1] if is_sideways else self.size_px


def read_photo(path: Path) -> Pixels:
    """Of a file with several pictures, the main one."""
    with opened_photo(path) as photo:
        orientation = _header(photo).orientation
        pixels = _tiff_pixels(photo) if isinstance(photo, tifffile.TiffPage) else _pixels(photo, path)
        return turn_upright(pixels, orientation)


def read_labelled_photo(path: Path, size_px: tuple[int, int]) -> Pixels:
    """Labels that were made on a picture of another size, or turned another way, would all be misplaced."""
    image = read_photo(path)
    if image.shape[1::-1] != size_px:
        found, labelled = "{1} x {0}".format(*image.shape), "{} x {}".format(*size_px)
        raise UnreadablePhoto(f"{path}: upright, this is {found} pixels, but its labels are for {labelled}.")
    return image


def photo_size(path: Path) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    with opened_photo(path) as photo:
        return upright_size(photo)


def is_plain_upright(path: Path) -> bool:
    """Whether it is an 8-bit RGB JPEG or PNG with no rotation, which any tool reads as `read_photo` does."""
    with opened_photo(path) as photo:
        return (
            isinstance(photo, ImageFile)
            and path.suffix.lower() in PLAIN_SUFFIXES
            and photo.format in ("JPEG", "MPO", "PNG")
            and photo.mode == "RGB"
            and not _is_deep_png(path)
            and _header(photo).orientation not in TURNS
        )


def name_on_disk(folder: Path, name: str) -> str:
    """A name from a label file, as the folder spells it. macOS stores accents apart from their letters."""
    spellings = [] if name.isascii() else [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return next((spelling for spelling in spellings if (folder / spelling).exists()), name)


def upright_size(photo: ImageFile | tifffile.TiffPage) -> tuple[int, int]:
    return _header(photo).upright_size_px


def turn_upright(pixels: Pixels, orientation: int) -> Pixels:
    """`orientation` is EXIF's, from 1 to 8."""
    swap, flip = TURNS.get(orientation, (False, None))
    if swap:
        pixels = np.asarray(cv2.transpose(pixels), np.uint8)
    if flip is not None:
        cv2.flip(pixels, flip, dst=pixels)
    return pixels


@contextmanager
def opened_photo(path: Path) -> Iterator[ImageFile | tifffile.TiffPage]:
    """Not yet decoded. Whatever goes wrong with it inside the block becomes an `UnreadablePhoto`."""
    if path.suffix.lower() in RAW_SUFFIXES:  # most would open as a TIFF, and give their thumbnail
        raise UnreadablePhoto(f"{path}: {RAW_CAUSE}")
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is stored sideways.
        with path.open("rb") as file:
            yield _open(file)
    except FileNotFoundError:
        raise UnreadablePhoto(f"{path}: there is no such file.") from None
    except PermissionError:
        raise UnreadablePhoto(f"{path}: you have no permission to read this.") from None
    except Image.DecompressionBombError:
        raise UnreadablePhoto(
            f"{path}: a photo may have at most {MAX_MEGAPIXELS} megapixels, or {MAX_TIFF_BYTES / 1e9:.1f} GB of pixels."
            " Cut it into parts."
        ) from None
    except (MemoryError, cv2.error, *DAMAGE) as error:
        is_memory = isinstance(error, MemoryError) or getattr(error, "code", None) == cv2.Error.StsNoMem
        cause = "there is too little free memory to read this" if is_memory else "this is damaged, or is not a photo"
        raise UnreadablePhoto(f"{path}: {cause}.") from None


def _open(file: BinaryIO) -> ImageFile | tifffile.TiffPage:
    is_tiff = file.read(4) in TIFF_SIGNATURES
    file.seek(0)
    if is_tiff:
        page = tifffile.TiffFile(file).pages.first
        if page.imagewidth * page.imagelength > MAX_MEGAPIXELS * 10**6 or page.nbytes > MAX_TIFF_BYTES:
            raise Image.DecompressionBombError
        if not page.imagewidth * page.imagelength:
            raise ValueError("no pixels")
        # Pillow cuts deep colour to its top 8 bits, and knows few layouts of bands.
        if page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB) and page.bitspersample >= 8:
            return page
    return Image.open(file, formats=FORMATS)


def _header(photo: ImageFile | tifffile.TiffPage) -> _Header:
    if isinstance(photo, tifffile.TiffPage):
        return _Header((photo.imagewidth, photo.imagelength), int(photo.tags.valueof("Orientation", 1)))
    if photo.format == "TIFF":  # Pillow turns these itself
        return _Header(photo.size, 1)
    return _Header(photo.size, read_exif(photo).get(ExifTags.Base.Orientation, 1))


def read_exif(photo: ImageFile) -> Image.Exif:
    """Empty if it is damaged, since the picture may still be whole."""
    try:
        # A PNG's own method decodes the whole picture, in case the EXIF comes after it.
        return (
            photo.getexif()
            if photo.format == "PNG" and photo.tile and _ends_in_exif(photo)
            else Image.Image.getexif(photo)
        )
    except DAMAGE:
        return Image.Exif()


def _ends_in_exif(png: ImageFile) -> bool:
    assert png.fp
    size = png.fp.seek(0, os.SEEK_END)
    png.fp.seek(max(0, size - MAX_EXIF_BYTES))
    return re.search(b"eXIf|Raw profile type exif", png.fp.read()) is not None


def _is_deep_png(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(25)  # which ends in the bits per band
    return header.startswith(b"\x89PNG") and header[-1] == 16


def _pixels(photo: ImageFile, path: Path) -> Pixels:
    if photo.mode.startswith(("I", "F")):
        return stretch(np.asarray(photo)[..., None])
    if _is_deep_png(path):  # Pillow would keep only the top 8 bits
        return stretch(_colour_bands(imagecodecs.png_decode(path.read_bytes())))
    if photo.format in ("JPEG", "MPO") and photo.mode in ("RGB", "L") and (jpeg := _whole_jpeg(photo, path)):
        return imagecodecs.jpeg8_decode(jpeg, outcolorspace="RGB")  # Pillow's pixels, without its copies
    photo.load()
    photo.info.pop("transparency", None)
    # In one piece, the way from Pillow to numpy makes three copies of the picture.
    pixels = np.empty((photo.height, photo.width, 3), np.uint8)
    for top in range(0, photo.height, STRIP_ROWS):
        strip = photo.crop((0, top, photo.width, min(top + STRIP_ROWS, photo.height)))
        pixels[top : top + STRIP_ROWS] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    photo.close()
    return pixels


def _whole_jpeg(photo: ImageFile, path: Path) -> bytes | None:
    """None without the marker that ends the picture: libjpeg would fill the rest with grey, where Pillow notices."""
    assert photo.fp
    content = path.read_bytes()
    # Pillow has read up to the pixels, and so past any thumbnail.
    if content.find(JPEG_END, photo.fp.tell()) >= 0:
        return content
    if content.endswith(bytes(DISK_BLOCK_BYTES)):
        raise OSError("the end was never written")
    return None


def _colour_bands(bands: np.ndarray) -> np.ndarray:
    """The first three are red, green and blue. Of two, the second is transparency."""
    return bands[..., :3] if bands.shape[2] >= 3 else bands[..., :1]


def _tiff_pixels(page: tifffile.TiffPage) -> Pixels:
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # (separate bands, height, width, interleaved bands)
    bands = _colour_bands(planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1))
    if bands.dtype == np.uint8:
        return np.ascontiguousarray(bands) if bands.shape[2] == 3 else bands.repeat(3, axis=2)
    return stretch(bands, page.nodata if "GDAL_NODATA" in page.tags else None)
