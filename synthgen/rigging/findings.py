"""All that `synthgen rig` found out about a model."""

from dataclasses import dataclass, field

from synthgen.rigging.guess import Guess
from synthgen.rigging.plans import BorrowedClip
from synthgen.rigging.stance import Stance


@dataclass(frozen=True)
class Findings:
    guess: Guess
    lender: str
    stance: Stance | None
    meshes: list[str]
    left_out: dict[str, str]  # the reason, by a mesh's name
    joined: list[str]  # the meshes that are on other armatures
    missing_textures: tuple[str, ...]
    licence: str | None
    credit: str | None
    refusal: str | None  # why the rig file must be corrected before it renders
    roles: dict[str, str] = field(default_factory=dict)  # of the model's own clips
    borrowed: dict[str, BorrowedClip] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)  # the fault, by a clip's name

    @property
    def notes(self) -> list[str]:
        """What was done to the model, in sentences."""
        notes = [f'The mesh "{name}" is left out: {reason}.' for name, reason in self.left_out.items()]
        notes += [f'The mesh "{name}" is on another armature, and is taken as a part.' for name in self.joined]
        if self.stance:
            notes.append(
                f'The rest pose is taken from the clip "{self.stance.clip}", {self.stance.phase:.0%} of the way in.'
            )
        notes += [
            f"The texture {name} is missing, so its part is plain grey. If you have the file, put it beside the model."
            for name in self.missing_textures
        ]
        return notes + [f'The clip "{name}" is left out: it {fault}.' for name, fault in self.rejected.items()]
