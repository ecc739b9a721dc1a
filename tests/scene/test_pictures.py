import cv2
import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.scene.pictures import read_rgb


@pytest.mark.parametrize(("suffix", "channels"), [(".exr", 1), (".exr", 3), (".exr", 4), (".hdr", 3)])
def test_deep_pictures_are_read_as_opencv_reads_them_and_refused_if_cut(tmp_path, suffix, channels):
    pixels = np.random.default_rng(0).uniform(0, 900, (8, 16, channels)).astype(np.float32)
    data, path = cv2.imencode(suffix, pixels)[1], tmp_path / f"空 é{suffix}"
    path.write_bytes(data)
    expected = np.atleast_3d(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))[..., 2::-1]
    assert np.array_equal(read_rgb(path), np.broadcast_to(expected, (8, 16, 3)))
    for length in (0, 5, len(data) // 2):
        path.write_bytes(data[:length])
        with pytest.raises(UserError, match="Is it whole"):
            read_rgb(path)
