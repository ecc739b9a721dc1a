"""Comparing folders of results."""


def contents(folder):
    """The bytes of each file that a user sees."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    names = (path.relative_to(folder).as_posix() for path in paths)
    return {name: (folder / name).read_bytes() for name in names if not name.startswith(".")}
