"""Random fields over a body."""

import numpy as np
from scipy import ndimage

from synthgen.core.arrays import Floats

LATTICE = np.random.default_rng(0).standard_normal((32, 32, 32), dtype=np.float32)


def smooth_noise(points: Floats, wavelengths: tuple[float, ...], rng: np.random.Generator) -> Floats:
    """A field (V,) of unit variance for each wavelength, as a sum of plane waves."""
    waves = 10
    vectors = (
        rng.normal(size=(len(wavelengths), waves, 3)) * (2 * np.pi / np.sqrt(3) / np.array(wavelengths))[:, None, None]
    )
    angles = vectors.reshape(-1, 3).astype(np.float32) @ points.T.astype(np.float32)
    angles += rng.uniform(0, 2 * np.pi, (len(angles), 1)).astype(np.float32)
    return np.sin(angles).reshape(len(wavelengths), waves, -1).sum(axis=1) * (2 / waves) ** 0.5


def lattice_noise(places: Floats) -> Floats:
    """The same for every individual, with features one unit apart. `places` is (3, N)."""
    return 1.8 * ndimage.map_coordinates(LATTICE, places % 31, order=1)
