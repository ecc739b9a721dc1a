"""Sets up a rigged model for rendering: a rig file, a config and a contact sheet."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from synthgen import schema
from synthgen.animals.bake import bake, bake_model, in_rig_pose, read_model
from synthgen.animals.bank import read_coat
from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import role_from_name
from synthgen.animals.clips import REST_CLIP, in_stance, take_named
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.plausibility import checked, clip_faults, listed, point_faults
from synthgen.animals.rig_file import RigFile, load_rig
from synthgen.blender.model import Model
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, relative_path
from synthgen.core.output import refuse_existing
from synthgen.rigging.contact_sheet import contact_sheet
from synthgen.rigging.findings import Findings
from synthgen.rigging.guess import NO_HINTS, Guess, Hints, guess_rig, rough_guess
from synthgen.rigging.plans import borrowed_clips, plan_from_name, role_in_plan
from synthgen.rigging.rig_text import config_text, guessed_keys, rig_text
from synthgen.rigging.stance import Stance, guess_standing

YAML_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class RigRequest:
    model_path: Path
    species: str
    height_m: float
    armature: str | None = None
    meshes: Sequence[str] = ()
    hints: Hints = NO_HINTS
    stance: Stance | None = None  # by default, the rest pose unless a clip stands better
    lender: str | None = None


@dataclass(frozen=True)
class SetUp:
    findings: Findings
    rig_path: Path
    config_path: Path
    sheet_path: Path | None


def set_up_rig(
    request: RigRequest, rig_path: Path, blender: BlenderProcess, overwrite: bool = False, sheet: bool = True
) -> SetUp:
    """The files are written even where the model is not recognised. `findings.refusal` then says why."""
    if rig_path.suffix.lower() not in YAML_SUFFIXES:
        raise UserError(f"{rig_path}: the rig file's name must end in .yaml.")
    config_path, sheet_path = rig_path.with_suffix(".config.yaml"), sheet_path_of(rig_path)
    refuse_existing([rig_path, config_path, sheet_path], overwrite)
    model = read_model(request.model_path, blender, request.armature, list(request.meshes) or None)
    findings, animal = _find(request, model, rig_path)
    findings = _with_own_clips(findings, animal)
    keys = _keys(request, findings, rig_path)
    if sheet:
        # Borrowed clips take a while. Without a sheet, they are first checked by `render`.
        animal = _with_borrowed_clips(keys, findings, model, rig_path, blender)
        findings = _without_faulty_borrowed_clips(findings, animal)

    rig_path.parent.mkdir(parents=True, exist_ok=True)
    for path, text in ((rig_path, rig_text(keys, findings)), (config_path, config_text(rig_path.name))):
        with atomic_write(path) as partial:
            partial.write_text(text, encoding="utf-8")
    if sheet:
        _save(contact_sheet(animal, findings.guess.doubts, findings.rejected), sheet_path)
    return SetUp(findings, rig_path, config_path, sheet_path if sheet else None)


def _find(request: RigRequest, model: Model, rig_path: Path) -> tuple[Findings, BakedAnimal]:
    """With the animal as they make it, with all its own clips."""
    hints = replace(request.hints, plan=request.hints.plan or plan_from_name(request.species))
    stance = None if request.stance is None or request.stance.clip.lower() == REST_CLIP else request.stance
    posed = (
        in_stance(model, take_named(stance.clip, model.motion, request.model_path), stance.phase) if stance else model
    )

    def outcome(guess: Guess, stance: Stance | None, refusal: str | None) -> tuple[Findings, BakedAnimal]:
        joined = [name for name in model.joined if name in model.parts]
        about_file = (list(model.parts), model.left_out, joined, model.missing_textures, model.licence, model.credit)
        findings = Findings(guess, request.lender or guess.likest, stance, *about_file, refusal)
        return findings, _baked(_keys(request, findings, rig_path), model, rig_path, {})

    try:
        guess, chosen = (guess_rig(posed, hints), stance) if request.stance else guess_standing(model, hints)
        findings, animal = outcome(guess, chosen, None)
    except UserError as error:
        refusal = "it was not recognised as a quadruped: " + str(error).removeprefix(f"{rig_path}, ")
        try:
            return outcome(rough_guess(posed, hints, "it is placed by usual proportions alone"), stance, refusal)
        except UserError:  # not even its box could hold an animal, so there is nothing to correct
            raise UserError(f"{request.model_path}: {refusal}") from None
    if faults := point_faults(animal):
        guess = replace(guess, doubts=guess.doubts | {name: f"it {fault}" for name, fault in faults.items()})
        findings = replace(findings, guess=guess, refusal=f"its keypoints came out wrong: {listed(faults)}.")
    elif guess.mostly_unsure:
        findings = replace(findings, refusal="most of its keypoints are unsure.")
    return findings, animal


def _keys(request: RigRequest, findings: Findings, rig_path: Path) -> dict[str, Any]:
    keys = {
        "model": Path(relative_path(request.model_path.resolve(), rig_path.resolve().parent)).as_posix(),
        "armature": request.armature,
        "meshes": list(request.meshes),
        "stance": findings.stance and asdict(findings.stance),
        "missing_textures": list(findings.missing_textures),
        "licence": findings.licence,
        "credit": findings.credit,
        "species": request.species,
        "height": request.height_m,
    }
    return {name: value for name, value in keys.items() if value} | guessed_keys(findings.guess)


def _baked(keys: dict[str, Any], model: Model, rig_path: Path, lenders: dict[str, BakedAnimal]) -> BakedAnimal:
    rig = schema.validate(RigFile, keys, rig_path)
    return bake_model(rig, rig_path, in_rig_pose(model, rig, rig_path), {}, lenders)


def _with_own_clips(findings: Findings, animal: BakedAnimal) -> Findings:
    names = [clip.name for clip in animal.clips]
    if findings.refusal:  # clips cannot be judged by wrong points
        return replace(findings, roles={name: role_from_name(name) or "other" for name in names} | {REST_CLIP: "idle"})
    plan, rejected = findings.guess.plan, clip_faults(animal)
    roles = {clip.name: role_in_plan(clip.role, plan) for clip in animal.clips if clip.name not in rejected}
    if "idle" not in roles.values():
        roles[REST_CLIP] = "idle"
    borrowed = borrowed_clips(plan, findings.lender, roles, names)
    return replace(findings, roles=roles, borrowed=borrowed, rejected=rejected)


def _with_borrowed_clips(
    keys: dict[str, Any], findings: Findings, model: Model, rig_path: Path, blender: BlenderProcess
) -> BakedAnimal:
    """The rejected clips are there too, for the sheet to show."""
    needed = {name: {"role": clip.role, "from": clip.lender} for name, clip in findings.borrowed.items() if clip.needed}
    lenders = {findings.lender: bake(generated_rig(builtin_species()[findings.lender], 0), blender)} if needed else {}
    clips: dict[str, Any] = {**findings.roles, **needed, **dict.fromkeys(findings.rejected, "other")}
    return _baked(keys | {"clips": clips}, model, rig_path, lenders)


def _without_faulty_borrowed_clips(findings: Findings, animal: BakedAnimal) -> Findings:
    failed = clip_faults(replace(animal, clips=tuple(clip for clip in animal.clips if clip.name in findings.borrowed)))
    borrowed = {name: clip for name, clip in findings.borrowed.items() if name not in failed}
    return replace(findings, borrowed=borrowed, rejected=findings.rejected | failed)


def sheet_path_of(rig_path: Path) -> Path:
    """Not plain .png, which is often the name of the model's texture."""
    return rig_path.with_suffix(".sheet.png")


def check_rig(rig_path: Path, blender: BlenderProcess) -> dict[str, str]:
    """Draw its sheet, then check it as `render` will. Returns the fault of each clip that is left out."""
    rig, animal = load_rig(rig_path), bake(rig_path, blender)
    coats = {coat.name: read_coat(coat) for coat in rig.coats}
    _save(contact_sheet(animal, point_faults(animal), clip_faults(animal), coats), sheet_path_of(rig_path))
    return checked(animal, rig, rig_path)[1]


def _save(sheet: Image.Image, path: Path) -> None:
    with atomic_write(path) as partial:
        sheet.save(partial)
