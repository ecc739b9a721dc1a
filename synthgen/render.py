import blenderproc  # isort: skip  # BlenderProc wants this first, even before a docstring

# blenderproc run synthgen/render.py CONFIG [-o DIR] [--set KEY=VALUE]...
#
# Blender's Python lacks synthgen's dependencies, so this hands the job to the installed synthgen,
# which starts this same Blender for its workers.

import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy

scripts = "../../../Scripts" if sys.platform == "win32" else "../../../../bin"
beside_blenderproc = Path(blenderproc.__file__).parent.joinpath(scripts).resolve()
synthgen = shutil.which("synthgen", path=beside_blenderproc) or shutil.which("synthgen")
if synthgen is None:
    sys.exit("Error: synthgen is not installed beside BlenderProc. In the checkout, run: pip install .")
os.environ.pop("PYTHONNOUSERSITE", None)  # BlenderProc sets it, and synthgen may be a --user install
os.environ["SYNTHGEN_BLENDER"] = bpy.app.binary_path  # empty on a host, which means the bpy module
sys.stdout.flush()
command = [synthgen, "render", *sys.argv[1:]]
if sys.platform == "win32":  # where exec would return to the prompt at once, and lose the status
    sys.exit(subprocess.call(command))
os.execv(synthgen, command)
