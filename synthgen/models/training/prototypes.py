"""Filling a detector's book of species from exemplars."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.spelling import normalise_name
from synthgen.models.card import ModelCard
from synthgen.models.networks.detectors.species import SpeciesBook
from synthgen.models.run import Run
from synthgen.models.training.data.exemplars import Exemplars

# Added to each direction's variance before whitening, as a share of the mean one.
SHRINKAGE = 0.5
# A prototype of fewer animals is mostly noise. A species keeps its best one all the same.
MIN_EXEMPLARS = 4
# Among the prototypes, how common that of a usual species from near is. Most of the rest are of rare views.
USUAL_QUANTILE = 0.75


@torch.no_grad()
def fill_book(book: SpeciesBook, card: ModelCard, exemplars: Iterable[Exemplars], start: Run | None) -> ModelCard:
    """The species of `start` that the exemplars lack stay in the book, so that they are not taken for these."""
    groups = _worth_a_prototype(list(exemplars))
    shown = {ANY_SPECIES, *(normalise_name(group.species) for group in groups)}
    earlier_names = start.models["detector"].known_species if start else ()
    earlier = None
    if start and not shown.issuperset(map(normalise_name, earlier_names)):
        earlier = cast(SpeciesBook, start.network("detector").species)
        book.centre, book.whitening = earlier.centre, earlier.whitening
    elif groups:
        book.centre, book.whitening = _whitening([group.descriptions for group in groups])

    names = {normalise_name(name): name for name in card.categories}
    means = [book.whitened(group.descriptions).mean(dim=0, keepdim=True) for group in groups]
    book.prototypes = functional.normalize(torch.cat([book.prototypes[:0], *means]), dim=1)
    book.owners = book.owners.new_tensor([card.categories.index(group.species) for group in groups])
    if earlier:
        names |= {normalise_name(name): name for name in earlier_names if normalise_name(name) not in names}
        places = book.owners.new_tensor([list(names).index(normalise_name(name)) for name in earlier_names])
        # From afar all species look alike and the commonest wins, so there a new one must be as common as that.
        usual, commonest = earlier.log_shares.quantile(USUAL_QUANTILE).item(), earlier.log_shares.max().item()
        log_shares = book.log_shares.new_tensor([usual if group.is_near else commonest for group in groups])
        book.prototypes = torch.cat([book.prototypes, earlier.prototypes])
        book.owners = torch.cat([book.owners, places[earlier.owners]])
        book.log_shares = torch.cat([log_shares, earlier.log_shares])
    else:
        animals = book.log_shares.new_tensor([group.animals for group in groups])
        book.log_shares = (animals / animals.sum()).log()
    book.species = len(names)
    return card.updated(known_species=tuple(names.values()), prototypes=len(book.prototypes))


def _worth_a_prototype(groups: list[Exemplars]) -> list[Exemplars]:
    """Beside named species, those of no species get none: they are whatever is like no other."""
    groups = [group for group in groups if group.species != ANY_SPECIES] or groups
    by_size = sorted(groups, key=lambda group: len(group.descriptions))
    most = {group.species: len(group.descriptions) for group in by_size}
    return [group for group in groups if len(group.descriptions) >= min(MIN_EXEMPLARS, most[group.species])]


def _whitening(groups: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The centre and the matrix."""
    deviations = torch.cat([group - group.mean(dim=0) for group in groups]).cpu().double()
    variances, directions = torch.linalg.eigh(deviations.T @ deviations)
    spreads = (variances / variances.mean().clamp(min=1e-12) + SHRINKAGE).sqrt()
    centre = torch.stack([group.mean(dim=0) for group in groups]).mean(dim=0)
    return centre, (directions / spreads).to(centre)
