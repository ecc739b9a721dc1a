import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"  # tests read our EXR files as users do
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # torch's threads spin while they wait for a busy core

# Workers take whole files in order. With the slow ones first, they end together.
SLOW_FOLDERS = ("workflows", "blender_addon", "jobs", "tests")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Empty at the start of a run, and shared by its parallel workers so that each animal is baked once.

    Set SYNTHGEN_TEST_CACHE to keep it between runs.
    """
    base = tmp_path_factory.getbasetemp()
    fresh = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SYNTHGEN_CACHE", os.environ.get("SYNTHGEN_TEST_CACHE", str(fresh)))
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs artists' models and real photos in ../shared, which are not ours to ship")
    return SHARED
