"""BlenderProc, without the libraries that only its loaders and writers use. They are most of a Blender's start."""

import importlib
import sys
from types import ModuleType

UNUSED = (
    *("git", "h5py", "imageio", "requests", "scipy", "scipy.ndimage", "skimage", "sklearn.cluster", "trimesh"),
    "blenderproc.python.writer.GifWriterUtility",  # which sets up matplotlib
)


class _Absent(ModuleType):
    def __getattr__(self, name: str) -> None:
        """Every name imports as None, so a use of one fails at once."""


def _imported() -> ModuleType:
    absent = {name: _Absent(name) for name in UNUSED if name not in sys.modules}
    sys.modules.update(absent)
    try:
        return importlib.import_module("blenderproc")
    finally:
        for name in absent:
            del sys.modules[name]


bproc = _imported()
