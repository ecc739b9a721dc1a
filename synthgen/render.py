import blenderproc  # isort: skip  # BlenderProc wants this first, even before a docstring

# blenderproc run synthgen/render.py CONFIG [-o DIR] [--set KEY=VALUE]...
#
# Blender's Python lacks synthgen's dependencies, so this hands the job to the installed synthgen,
# which starts this same Blender for its workers.

import os
import shutil
import sys
from pathlib import Path

blender = Path(sys.executable).parents[3] / "blender"
if sys.platform == "darwin" and not blender.exists():
    blender = Path(sys.executable).parents[4] / "MacOS" / "Blender"
beside_blenderproc = Path(blenderproc.__file__).parent.joinpath("../../../../bin").resolve()
synthgen = shutil.which("synthgen", path=beside_blenderproc) or shutil.which("synthgen")
if synthgen is None:
    sys.exit("Error: synthgen is not installed beside BlenderProc. In the checkout, run: pip install .")
os.environ.pop("PYTHONNOUSERSITE", None)  # BlenderProc sets it, and synthgen may be a --user install
sys.stdout.flush()
os.execve(synthgen, [synthgen, "render", *sys.argv[1:]], os.environ | {"SYNTHGEN_BLENDER": str(blender)})
