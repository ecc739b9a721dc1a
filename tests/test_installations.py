"""The ways that synthgen gets run: on BlenderProc's own Blender, on a host, and from a wheel."""

import configparser
import os
import shutil
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import install
from synthgen.blender.host import stop_pip_installs
from tests.scenes import SYNTHGEN, coco_of, config_file, run

ROOT = Path(__file__).resolve().parents[1]
BLENDERPROC = [Path(sys.executable).with_name("blenderproc"), "run", ROOT / "synthgen" / "render.py"]
ONE_SCENE = ["--set", "scenes=1"]
# A Blender as it is downloaded: it has numpy, and none of synthgen's or BlenderProc's other dependencies.
BARE_BLENDER = """#!{python} -IS
import os, runpy, sys
if "--version" in sys.argv:
    sys.exit(print("Blender 4.2.1 LTS"))
script = sys.argv[sys.argv.index("--python") + 1]
sys.path.append({bundled!r})
if "--python-use-system-env" in sys.argv:  # `blenderproc run`, which would install what it needs
    sys.path[:0] = [os.environ["PYTHONPATH"]] * 2
import bpy, numpy
bpy.app.binary_path, sys.executable = __file__, os.path.dirname(__file__) + "/4.2/python/bin/python3.11"
print(os.path.basename(script), numpy.__version__, file=open({log!r}, "a"), flush=True)
runpy.run_path(script, run_name="__main__")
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


def test_a_downloaded_blender_renders_with_nothing_but_its_own_numpy(tmp_path):
    folder, bundled, log = tmp_path / "blender", tmp_path / "bundled", tmp_path / "started.txt"
    installed = run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", bundled, "numpy==1.24.3")
    assert installed.returncode == 0, installed.stderr
    (bundled / "bpy").symlink_to(Path(find_spec("bpy").origin).parent)
    (folder / "4.2").mkdir(parents=True)
    (folder / "blender").write_text(BARE_BLENDER.format(python=sys.executable, bundled=str(bundled), log=str(log)))
    (folder / "blender").chmod(0o755)
    stop_pip_installs(folder)

    result = run(
        *BLENDERPROC, config_file(tmp_path), "-o", tmp_path / "data", *ONE_SCENE, "--custom-blender-path", folder
    )
    assert result.returncode == 0, result.stderr
    assert coco_of(tmp_path / "data")["train"]["annotations"]
    assert set(log.read_text().splitlines()[1:]) == {"start_worker.py 1.24.3"}


def test_a_missing_system_library_is_named_with_its_packages(tmp_path):
    (tmp_path / "libXi.so.6").write_bytes(b"")
    result = run(*SYNTHGEN, "host", "--check", env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert result.returncode == 1
    assert "libXi.so.6" in result.stderr
    assert "apt-get install libx11-6" in result.stderr


def test_a_wrong_python_is_told_what_to_install(tmp_path):
    for name in ("install.py", "install.sh", "setup.cfg"):
        shutil.copy(ROOT / name, tmp_path)
    result = run(tmp_path / "install.sh", env=os.environ | {"PYTHON": "false"})
    assert result.returncode == 1
    assert "needs Python 3.11" in result.stderr
    assert "The extras are: train" in run(tmp_path / "install.sh", "trian").stderr


@pytest.mark.parametrize(
    ("system", "cards", "build"),
    [
        ("linux", "", "cpu"),
        ("linux", "GPU 0: T4", ""),
        ("win32", "", ""),
        ("win32", "GPU 0: T4", "cu130"),
        ("darwin", "", ""),
    ],
)
def test_only_a_machine_with_an_nvidia_card_is_given_cuda(system, cards, build, monkeypatch):
    monkeypatch.delenv(install.INDEX_VARIABLE, raising=False)
    monkeypatch.setattr(install, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(install, "output_of", lambda *_: cards)
    assert install.torch_index().rpartition("/")[2] == build


@pytest.mark.parametrize(
    ("python", "machine", "has_bpy"),
    [
        ("3.11", "x86_64", True),
        ("3.11", "AMD64", True),
        ("3.11", "arm64", True),
        ("3.11", "aarch64", False),
        ("3.13", "arm64", False),
    ],
)
def test_bpy_is_required_only_where_it_exists(python, machine, has_bpy):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    line = next(line for line in setup["options"]["install_requires"].splitlines() if line.startswith("bpy"))
    assert Requirement(line).marker.evaluate({"python_version": python, "platform_machine": machine}) == has_bpy


def test_the_wheel_renders_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "output", "runs", "*.egg-info")
    )
    run_files = [f"models/shipped/another/{name}" for name in ("card.json", "detector.safetensors")]
    (source / "synthgen" / run_files[0]).parent.mkdir(parents=True)
    for name in run_files:
        (source / "synthgen" / name).write_text("{}")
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
    (site,) = tmp_path.glob("env/lib/python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    data_files = {
        path.relative_to(ROOT).as_posix().removeprefix("synthgen/")
        for folder in ("synthgen", "configs", "assets_manifest")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix != ".pyc"
    }
    assert not [name for name in (*data_files, *run_files) if not (site / "synthgen" / name).is_file()]

    result = run(
        tmp_path / "env/bin/synthgen", "render", "horse", *ONE_SCENE, "--set", "image.size=[96, 64]", cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert coco_of(tmp_path / "output" / "horse")["train"]["annotations"]
