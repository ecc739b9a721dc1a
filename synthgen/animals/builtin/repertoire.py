"""Every clip of a species, from its body plan and its own gaits."""

from synthgen.animals.builtin import postures
from synthgen.animals.builtin.bones import PROBOSCIS, TAIL
from synthgen.animals.builtin.description import Species
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.gait_description import Lying, Repertoire, Stoop, plan_repertoire
from synthgen.animals.builtin.gaits import travel, travel_within_reach
from synthgen.animals.builtin.keyframes import Keyframes
from synthgen.animals.builtin.limbs import fan_ears, keep_above_ground
from synthgen.animals.habits import Habits
from synthgen.core.animal import BASIC_ROLES

PLAN_OF_FEET = {"hooves": "horse", "cloven": "ruminant", "paws": "cat"}
TAIL_CLEARANCE, TRUNK_CLEARANCE = 0.04, 0.03


def plan_of(species: Species) -> str:
    return species.plan or PLAN_OF_FEET[species.outline.feet]


def repertoire_of(species: Species) -> Repertoire:
    """A species that names no plan takes the one that its feet suggest, and has a clip for every basic role."""
    plan = plan_repertoire(plan_of(species))
    changes: dict[str, object] = {"gaits": plan.gaits.model_copy(update=species.gaits.given() if species.gaits else {})}
    if not species.plan and species.outline.feet == "paws":
        changes |= {"stoops": plan.stoops | {"graze": Stoop(neck_rad=1.0)}, "lie": Lying(outstretched=True)}
    elif not species.plan:
        changes["behaviour"] = Habits()
    return plan.model_copy(update=changes)


def clips_of(species: Species, body: int, figure: Figure) -> dict[str, Keyframes]:
    """Each is named after its role."""
    repertoire, height_m = repertoire_of(species), species.bodies[body].height
    suppleness = repertoire.behaviour.suppleness
    clips = {
        "idle": postures.idle(figure, suppleness),
        "alert": postures.alert(figure, suppleness),
        "lie": postures.lie(figure, repertoire.lie, suppleness),
    }
    clips |= {name: postures.stoop(figure, stoop) for name, stoop in repertoire.stoops.items()}
    clips |= {name: postures.hold(figure, carriage) for name, carriage in repertoire.carriages.items()}
    # What a species without a plan gives for itself was drawn for its own body, and is played as it stands.
    exact = BASIC_ROLES if species.gaits and not species.plan else ()
    for name, gait in repertoire.gaits.given().items():
        clips[name] = (travel if name in exact else travel_within_reach)(figure, gait, height_m)[0]
    if "lie" not in exact:
        postures.settle(figure, clips["lie"])
    for name, frames in clips.items():
        if species.outline.ears.flat:
            fan_ears(figure, frames, spread=name in ("alert", "amble", "sniff"))
        if species.outline.proboscis:
            keep_above_ground(figure, frames, PROBOSCIS, TRUNK_CLEARANCE)
        if name not in exact:
            keep_above_ground(figure, frames, TAIL, TAIL_CLEARANCE + species.outline.tail.bush)
    return {role: clips[role] for role in repertoire.roles}
