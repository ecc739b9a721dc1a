"""Naming is tested on made-up features, in which each species has a direction of its own."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from synthgen.core.errors import UserError
from synthgen.models.card import ModelCard
from synthgen.models.inference.naming import in_company, named, narrowed
from synthgen.models.networks.detectors.species import SpeciesBook
from synthgen.models.training.data.exemplars import Exemplars
from synthgen.models.training.prototypes import fill_book

WIDTH, STRIDE_PX = 16, 14
LOOKS = {name: torch.eye(WIDTH)[index] for index, name in enumerate(("zebra", "lion", "okapi", "grass"))}
BOXES = torch.tensor([[0.0, 0, 56, 56], [56, 56, 112, 112]])


def picture(first, second):
    """Two animals on grass."""
    maps = LOOKS["grass"].repeat(8, 8, 1)
    maps[:4, :4], maps[4:, 4:] = LOOKS[first], LOOKS[second]
    return (maps + 0.3 * torch.randn(8, 8, WIDTH) + 0.05 * torch.randn(WIDTH)).repeat(1, 1, 3)[None]


def filled(categories, start=None):
    torch.manual_seed(0)
    book, card = SpeciesBook(3 * WIDTH, STRIDE_PX, 0, 0), ModelCard(task="detector", categories=categories)
    described = torch.cat([book.describe(picture(categories[0], categories[-1]), BOXES[None]) for _ in range(30)])
    groups = [Exemplars(name, described[:, -index], 30) for index, name in enumerate(categories)]
    return book, fill_book(book, card, groups, start)


def names_given(book, card, first, second):
    return named(book(picture(first, second), BOXES[None])[0].numpy(), card)[0].tolist()


def test_each_animal_is_named_by_what_lies_in_its_own_box():
    book, card = filled(("zebra", "lion"))
    assert names_given(book, card, "lion", "zebra") == ["lion", "zebra"]


def test_a_new_species_is_added_and_the_earlier_ones_are_not_taken_for_it():
    earlier, earlier_card = filled(("zebra", "lion"))
    network = torch.nn.ModuleDict({"species": earlier})
    book, card = filled(("okapi",), SimpleNamespace(models={"detector": earlier_card}, network=lambda task: network))
    assert (card.categories, card.known_species) == (("okapi",), ("okapi", "zebra", "lion"))
    assert names_given(book, card, "okapi", "zebra") == ["okapi", "animal"]
    assert names_given(book, narrowed(card, "Lion, OKAPI"), "lion", "zebra") == ["lion", "animal"]


def test_a_doubtful_animal_is_an_animal_until_the_site_settles_it():
    species = ("lion", "cougar", "cat")
    card = ModelCard(task="detector", categories=species, known_species=species)
    probabilities = np.array([[0.35, 0.4, 0.25], [0.001, 0.001, 0.998]])
    assert named(probabilities, card)[0].tolist() == ["animal", "cat"]
    assert named(probabilities, narrowed(card, ["lion"]))[0].tolist() == ["lion", "animal"]
    with pytest.raises(UserError, match=r'knows no "loin"\. Did you mean "lion"'):
        narrowed(card, "cat,loin")


def test_a_herd_speaks_for_a_doubtful_member_but_not_for_a_clear_stranger_or_a_far_one():
    herd = np.array([[0.95, 0.05]] * 6 + [[0.3, 0.7], [0.001, 0.999], [0.3, 0.7]])
    believed = in_company(herd, np.ones(9), np.array([200] * 6 + [150, 150, 30]))
    assert believed.argmax(axis=1).tolist() == [0] * 7 + [1, 1]
    assert believed[8] == pytest.approx(herd[8])
    assert in_company(herd[:0], np.ones(0), np.ones(0)).shape == (0, 2)
