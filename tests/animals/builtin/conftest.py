import pytest

from synthgen.animals.builtin import builtin_species, load_species


@pytest.fixture(scope="session", params=list(builtin_species()))
def species(request):
    return load_species(builtin_species()[request.param])


@pytest.fixture(scope="session")
def zebra():
    return load_species(builtin_species()["zebra"])
