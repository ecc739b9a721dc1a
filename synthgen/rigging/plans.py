"""What follows from a model's body plan: the roles that its clips take, and the clips that it borrows."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from synthgen.animals.builtin import builtin_species, load_species, repertoire_of
from synthgen.animals.builtin.gait_description import plan_repertoire
from synthgen.core.animal import GAITS, basic_role

PLAN_WORDS = {
    "bear": "bear panda grizzly",
    "camel": "camel dromedary llama alpaca guanaco vicuna",
    "cat": "cat kitten lion lioness tiger tigress leopard jaguar cheetah cougar puma panther lynx bobcat serval "
    "caracal ocelot wildcat",
    "dog": "dog puppy wolf fox jackal coyote dingo dhole hyena hyaena husky hound",
    "elephant": "elephant mammoth mastodon",
    "giraffe": "giraffe",
    "horse": "horse pony foal mare stallion zebra donkey ass mule onager kiang",
    "pig": "pig boar hog warthog bushpig peccary swine",
    "rhino": "rhino rhinoceros hippo hippopotamus tapir",
    "ruminant": "cattle cow bull ox calf zebu yak buffalo bison muskox deer stag doe elk moose reindeer caribou sheep "
    "ram lamb mouflon goat ibex chamois antelope gazelle impala kudu oryx eland springbok wildebeest gnu "
    "pronghorn okapi",
}
COMMON_SHARE = 0.1  # of an animal's time
MIN_SUPPLENESS = 0.5  # for grazing by a bent neck alone


@dataclass(frozen=True)
class BorrowedClip:
    role: str
    lender: str
    needed: bool  # else only offered


def plan_from_name(species: str) -> str | None:
    """By the last word, since a bull elephant is no bull and an elephant shrew no elephant."""
    last = (re.findall("[a-z]+", species.lower()) or [""])[-1]
    forms = {last, last.removesuffix("s"), last.removesuffix("es")}
    return next((plan for plan, words in PLAN_WORDS.items() if forms & set(words.split())), None)


def role_in_plan(role: str, plan: str) -> str:
    """A cat with its head down is sniffing, and a running elephant ambles."""
    habits = plan_repertoire(plan).behaviour
    if role in habits.clips:
        return role
    if role == "graze":
        return habits.feeding
    if role == "gallop":
        return _fastest(habits.clips)
    return next((own for own in habits.clips if own in GAITS and basic_role(own) == role), role)


def _fastest(roles: Collection[str]) -> str:
    return next(role for role in ("gallop", "amble", "walk") if role in roles)


def borrowed_clips(plan: str, lender: str, roles: Mapping[str, str], taken: Collection[str]) -> dict[str, BorrowedClip]:
    """By a name that is not `taken`, for what animals of this plan do and the model's clips do not."""
    habits = plan_repertoire(plan).behaviour
    lent = repertoire_of(load_species(builtin_species()[lender])).roles
    common = {role for role, weight in habits.clips.items() if weight >= COMMON_SHARE * sum(habits.clips.values())}
    needed = {"walk", _fastest(habits.clips), habits.feeding, *common}
    if habits.suppleness >= MIN_SUPPLENESS:
        needed -= {"graze"}
    return {
        f"borrowed_{role}" if role in taken else role: BorrowedClip(role, lender, role in needed)
        for role in habits.clips
        if role not in roles.values() and role in lent
    }
