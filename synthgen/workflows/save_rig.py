"""Saves a rig file for the add-on, which waits for it. So this imports none of the rigging code."""

from pathlib import Path

from synthgen import schema
from synthgen.animals.rig_file import FORMAT_VERSION, RigFile
from synthgen.core.output import refuse_existing
from synthgen.workflows.config_form import save_yaml


def save_rig(text: bytes, rig_path: Path, overwrite: bool) -> None:
    """Check a rig file that another program sends as JSON or YAML, and save it."""
    refuse_existing([rig_path], overwrite)
    data = schema.parse_yaml(text, rig_path)
    schema.validate(RigFile, data, rig_path)
    save_yaml({"format_version": FORMAT_VERSION} | data, rig_path)
