"""From the probabilities of the species that a detector knows, to the name under which an animal is counted."""

from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import ANY_SPECIES, Names
from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.models.card import ModelCard
from synthgen.schema import suggestion

# An animal gets a name that is likelier than all the others together.
NAMING_SCORE = 0.5
# The odds of a species that the detector knows, but that is not expected here.
UNEXPECTED_ODDS = 0.15
# Every species has this many votes in a picture before any animal has given one.
LONE_VOTES, COMPANY_ROUNDS = 0.2, 3
# Animals are sorted into sizes this many times apart, and vote for their own size and the next ones.
SIZE_STEP = 1.6


def named(probabilities: Floats, card: ModelCard) -> tuple[Names, Floats]:
    """Each animal's name, and the probability of the likeliest species that it might have been given."""
    species = np.array(card.known_species)
    is_expected = np.isin(species, card.categories)
    odds = probabilities * np.where(is_expected, 1, UNEXPECTED_ODDS)
    expected = np.where(is_expected, odds / odds.sum(axis=1, keepdims=True), 0)
    scores = expected.max(axis=1)
    return np.where(scores > NAMING_SCORE, species[expected.argmax(axis=1)], ANY_SPECIES), scores


def in_company(probabilities: Floats, presence: Floats, lengths_px: Floats) -> Floats:
    """A herd is mostly of one species, so its clear members speak for the others. Those far behind are another herd."""
    sizes = (np.log(lengths_px.clip(1)) / np.log(SIZE_STEP)).astype(int)
    steps = np.arange(sizes.max(initial=0) + 1)
    is_member, is_alike = sizes == steps[:, None], np.abs(sizes[:, None] - steps) <= 1
    believed = probabilities
    for _ in range(COMPANY_ROUNDS):
        votes = presence[:, None] ** 2 * believed
        odds = probabilities * (LONE_VOTES + is_alike @ (is_member @ votes) - votes)
        believed = odds / odds.sum(axis=1, keepdims=True)
    return believed


def narrowed(card: ModelCard, species: str | Sequence[str]) -> ModelCard:
    """The detector, for a site where only these species live."""
    if not card.known_species:
        raise UserError("--species needs a default detector of this release. Leave it out, or train on with --init.")
    known = {normalise_name(name): name for name in card.known_species}
    names = [name.strip() for name in (species.split(",") if isinstance(species, str) else species) if name.strip()]
    for name in names or [str(species)]:
        if normalise_name(name) not in known:
            raise UserError(f'--species: the run knows no "{name}". {suggestion(name, sorted(card.known_species))}')
    return card.updated(categories=tuple(dict.fromkeys(known[normalise_name(name)] for name in names)))
