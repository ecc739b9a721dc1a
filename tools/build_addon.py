"""Builds the Blender add-on's zip with Blender's own extension tool, which validates the manifest.

python tools/build_addon.py [FOLDER]
"""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "blender_addon"


def extension_tool(*arguments):
    tool = next(Path(find_spec("bpy").origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, tool, *arguments], check=True)


def build(folder):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "synthgen-addon.zip"
    extension_tool("build", "--source-dir", SOURCE, "--output-filepath", path)
    extension_tool("validate", path)
    return path


if __name__ == "__main__":
    print(build(Path(sys.argv[1] if sys.argv[1:] else "dist")))
