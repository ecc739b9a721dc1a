"""Between degrees on the globe and metres on a flat map of one site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj

from synthgen.core.arrays import Floats


@dataclass(frozen=True)
class LocalMap:
    """Metres east and north of one place. Degrees are WGS 84's, longitude first, as GeoJSON has them."""

    longitude_deg: float
    latitude_deg: float

    def to_metres(self, points_deg: ArrayLike) -> Floats:
        return np.stack(self._projection(*np.moveaxis(np.asarray(points_deg, float), -1, 0)), axis=-1)

    def to_degrees(self, points_m: ArrayLike) -> Floats:
        east_m, north_m = np.moveaxis(np.asarray(points_m, float), -1, 0)
        return np.stack(self._projection(east_m, north_m, inverse=True), axis=-1)

    @cached_property
    def _projection(self) -> Proj:
        return Proj(proj="laea", lon_0=self.longitude_deg, lat_0=self.latitude_deg, ellps="WGS84")  # keeps areas
