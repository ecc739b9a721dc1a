"""The ways that synthgen gets run: on BlenderProc's own Blender, on a host, and from a wheel."""

import os
import shutil
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest

from synthgen.blender.host import stop_pip_installs
from tests.scenes import SYNTHGEN, coco_of, config_file, run

ROOT = Path(__file__).resolve().parents[1]
BLENDERPROC = [Path(sys.executable).with_name("blenderproc"), "run", ROOT / "synthgen" / "render.py"]
ONE_SCENE = ["--set", "scenes=1"]
# What BlenderProc's Blender ends up with, and none of synthgen's other dependencies.
BUNDLED = (
    "numpy==1.24.3 scipy==1.13.1 trimesh==4.4.0 opencv-python-headless==4.10.0.84 scikit-image==0.23.2 "
    "scikit-learn==1.5.0 matplotlib==3.9.0 h5py==3.11.0 imageio gitpython pypng rich pyyaml requests"
)
BARE_BLENDER = """#!{python}
import os, runpy, sys, traceback
import bpy
view, read = bpy.types.PreferencesView, bpy.types.PreferencesView.__getattribute__
view.__getattribute__ = lambda self, name: "en_US" if name == "language" else read(self, name)
script = sys.argv[sys.argv.index("--python") + 1]
def note(event, arguments):
    if event == "import" and arguments[0] == "numpy.version":
        print(os.path.basename(script), sys.modules["numpy"].__file__, file=open({log!r}, "a"), flush=True)
sys.addaudithook(note)
try:
    runpy.run_path(script, run_name="__main__")
except BaseException:
    traceback.print_exc()
    os._exit(2)
os._exit(0)
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    if Path("/home_local").exists():
        pytest.skip("BlenderProc would use /home_local, which a test must not touch")
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def test_the_bare_blenderproc_line_runs_on_the_default_host(home):
    assert run(*SYNTHGEN, "host", "--as-default").returncode == 0
    result = run(*BLENDERPROC, config_file(home), *ONE_SCENE, cwd=home)
    assert result.returncode == 0, result.stderr
    assert coco_of(home / "output" / "tiny")["train"]["annotations"]
    mistaken = run(*BLENDERPROC, "tiny.yaml", "--set", "sceens=1", cwd=home)
    assert mistaken.returncode == 1
    assert mistaken.stderr.strip().endswith('Did you mean "scenes"?')


def test_a_host_never_replaces_a_blender(home):
    real = home / "blender" / "blender-4.2.1-linux-x64" / "blender"
    real.parent.mkdir(parents=True)
    real.write_text("a real Blender")
    result = run(*SYNTHGEN, "host", "--as-default")
    assert result.returncode == 1
    assert "already holds a Blender" in result.stderr
    assert real.read_text() == "a real Blender"
    assert list(real.parent.iterdir()) == [real]


def test_a_downloaded_blender_renders_with_its_own_numpy(tmp_path):
    folder, log = tmp_path / "blender", tmp_path / "started.txt"
    python_dir = folder / "4.2" / "python"
    venv.create(python_dir, symlinks=True)
    python = python_dir / "bin" / "python3.11"
    installed = run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *BUNDLED.split())
    assert installed.returncode == 0, installed.stderr
    (python_dir / "lib/python3.11/site-packages/bpy").symlink_to(Path(find_spec("bpy").origin).parent)
    (folder / "blender").write_text(BARE_BLENDER.format(python=python, log=str(log)))
    (folder / "blender").chmod(0o755)
    stop_pip_installs(folder)

    result = run(
        *BLENDERPROC, config_file(tmp_path), "-o", tmp_path / "data", *ONE_SCENE, "--custom-blender-path", folder
    )
    assert result.returncode == 0, result.stderr
    assert coco_of(tmp_path / "data")["train"]["annotations"]
    assert set(log.read_text().splitlines()) == {
        f"{script} {python_dir}/lib/python3.11/site-packages/numpy/__init__.py" for script in ("render.py", "worker.py")
    }


def test_a_missing_system_library_is_named_with_its_packages(tmp_path):
    (tmp_path / "libXi.so.6").write_bytes(b"")
    result = run(*SYNTHGEN, "host", "--check", env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert result.returncode == 1
    assert "libXi.so.6" in result.stderr
    assert "apt-get install libx11-6" in result.stderr


def test_a_wrong_python_is_told_what_to_install(tmp_path):
    result = run(shutil.copy(ROOT / "install.sh", tmp_path), env=os.environ | {"PYTHON": "false"})
    assert result.returncode == 1
    assert "needs Python 3.11" in result.stderr


def test_the_wheel_renders_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "output", "runs", "*.egg-info")
    )
    built = run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    assert built.returncode == 0, built.stderr
    shutil.rmtree(source)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    assert (
        run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")).returncode
        == 0
    )
    # Dependencies are borrowed. A path in a .pth file brings no .pth files of its own, so the checkout stays out.
    site = tmp_path / "env/lib/python3.11/site-packages"
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    data_files = {
        path.relative_to(ROOT).as_posix().removeprefix("synthgen/")
        for folder in ("synthgen", "configs", "assets_manifest")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix != ".pyc"
    }
    assert not [name for name in data_files if not (site / "synthgen" / name).is_file()]

    result = run(
        tmp_path / "env/bin/synthgen", "render", "horse", *ONE_SCENE, "--set", "image.size=[96, 64]", cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert coco_of(tmp_path / "output" / "horse")["train"]["annotations"]
