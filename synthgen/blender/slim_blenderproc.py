"""BlenderProc, without the libraries that only its loaders and writers use.

They are most of a Blender's start, and BlenderProc would pip-install them into a Blender that lacks them.
"""

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

UNUSED = (
    *("cv2", "git", "h5py", "imageio", "png", "requests", "rich", "rich.console", "rich.progress", "scipy"),
    *("scipy.ndimage", "skimage", "sklearn.cluster", "trimesh", "yaml"),
    "blenderproc.python.writer.GifWriterUtility",  # which sets up matplotlib
)
INSTALLER = "blenderproc.python.utility.SetupUtility"


class _Absent(ModuleType):
    def __getattr__(self, name: str) -> None:
        """Every name imports as None, so a use of one fails at once."""


def _imported(folder: Path) -> ModuleType:
    absent: dict[str, Any] = {name: _Absent(name) for name in (*UNUSED, INSTALLER) if name not in sys.modules}
    absent[INSTALLER].SetupUtility = SimpleNamespace(setup=lambda _: None)
    sys.modules.update(absent)
    os.environ["INSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT"] = "1"
    sys.path.insert(0, str(folder.parent))  # BlenderProc takes it out again, before it imports anything else
    try:
        return importlib.import_module("blenderproc")
    finally:
        for name in absent:
            del sys.modules[name]


bproc = _imported(Path(sys.argv[-2]))  # see start_worker.py
