"""Sets up a rigged model for rendering: a rig file, a config and a contact sheet."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from synthgen import schema
from synthgen.animals.bake import bake, bake_model, read_model
from synthgen.animals.clips import in_rest_frame
from synthgen.animals.rig_file import FORMAT_VERSION, RigFile
from synthgen.blender.process import BlenderProcess
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import refuse_existing
from synthgen.rigging.contact_sheet import contact_sheet
from synthgen.rigging.guess import Guess, guess_rig
from synthgen.rigging.rig_text import BorrowedClip, axis_name, borrowed_clips, config_text, rig_text, rounded_points
from synthgen.workflows.config_form import save_yaml

YAML_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class SetUp:
    guess: Guess
    roles: dict[str, str]  # of the model's own clips
    borrowed: dict[str, BorrowedClip]
    rig_path: Path
    config_path: Path
    sheet_path: Path


def set_up_rig(
    model_path: Path,
    species: str,
    height_m: float,
    rig_path: Path,
    blender: BlenderProcess,
    armature: str | None = None,
    overwrite: bool = False,
) -> SetUp:
    if rig_path.suffix.lower() not in YAML_SUFFIXES:
        raise UserError(f"{rig_path}: the rig file's name must end in .yaml.")
    config_path, sheet_path = rig_path.with_suffix(".config.yaml"), sheet_path_of(rig_path)
    refuse_existing([rig_path, config_path, sheet_path], overwrite)
    model = read_model(model_path, blender, armature)
    try:
        guess = guess_rig(model)
    except UserError as error:
        raise UserError(f"{model_path}: this was not recognised as a quadruped: {error}") from None
    model_name = Path(os.path.relpath(model_path.resolve(), rig_path.resolve().parent)).as_posix()
    fields = {"model": model_name, "species": species, "height": height_m}
    fields |= {"facing": axis_name(guess.facing), "up": axis_name(guess.up)}
    fields |= {"keypoints": {name: {"near": point} for name, point in rounded_points(guess).items()}}
    clips = bake_model(
        schema.validate(RigFile, fields, rig_path), rig_path, in_rest_frame(model, guess.up), {}, {}
    ).clips
    roles = {clip.name: clip.role for clip in clips}

    rig_path.parent.mkdir(parents=True, exist_ok=True)
    texts = rig_text(guess, model_name, armature, species, height_m, roles), config_text(rig_path.name)
    for path, text in zip((rig_path, config_path), texts, strict=True):
        with atomic_write(path) as partial:
            partial.write_text(text, encoding="utf-8")
    draw_sheet(rig_path, blender, guess.doubts)
    return SetUp(guess, roles, borrowed_clips(guess, roles), rig_path, config_path, sheet_path)


def save_rig(text: bytes, rig_path: Path, overwrite: bool) -> None:
    """Check a rig file that another program sends as JSON or YAML, and save it."""
    refuse_existing([rig_path], overwrite)
    data = schema.parse_yaml(text, rig_path)
    schema.validate(RigFile, data, rig_path)
    save_yaml({"format_version": FORMAT_VERSION} | data, rig_path)


def sheet_path_of(rig_path: Path) -> Path:
    """Not plain .png, which is often the name of the model's texture."""
    return rig_path.with_suffix(".sheet.png")


def draw_sheet(rig_path: Path, blender: BlenderProcess, unsure: Collection[str] = ()) -> Path:
    sheet = contact_sheet(bake(rig_path, blender), unsure)
    with atomic_write(sheet_path_of(rig_path)) as partial:
        sheet.save(partial)
    return sheet_path_of(rig_path)
