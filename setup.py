"""Maps the top-level data folders into the package, which setup.cfg cannot combine with `find:`."""

from setuptools import find_packages, setup

DATA = {f"synthgen.{folder}": folder for folder in ("configs", "assets_manifest")}

setup(packages=[*find_packages(include=["synthgen*"]), *DATA], package_dir={"": ".", **DATA})
