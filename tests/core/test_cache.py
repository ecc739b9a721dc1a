import pytest

from synthgen.core.cache import cached
from synthgen.core.files import code_hash


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path))


@pytest.mark.parametrize("left", [b"", b"0123", b"01234\0\0\0\0\0", None], ids=["empty", "cut", "zeroed", "deleted"])
@pytest.mark.parametrize("inside", ["", "model.glb"], ids=["file", "folder"])
def test_a_damaged_entry_is_made_again_and_a_whole_one_is_not(inside, left):
    made = []

    def make(path):
        made.append(path)
        (path / inside).parent.mkdir(exist_ok=True)
        (path / inside).write_bytes(b"0123456789")

    file = cached("things", "key", make) / inside
    cached("things", "key", make)
    assert len(made) == 1
    file.unlink() if left is None else file.write_bytes(left)
    assert (cached("things", "key", make) / inside).read_bytes() == b"0123456789"


def test_a_failed_making_leaves_no_entry(tmp_path):
    def make(path):
        path.write_bytes(b"01")
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        cached("things", "key", make)
    assert [path for path in (tmp_path / "things").iterdir() if path.suffix != ".lock"] == []


def test_a_pattern_that_matches_no_code_is_an_error():
    assert code_hash(("core/cache.py",)) != code_hash(("core/c*.py",))
    with pytest.raises(FileNotFoundError, match="core/moved"):
        code_hash(("core/cache.py", "core/moved.py"))
