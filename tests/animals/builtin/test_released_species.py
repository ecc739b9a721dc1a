import pytest

from synthgen.animals.builtin import builtin_species, load_species
from synthgen.core.files import fingerprint

# As the headers of datasets in format version 1 have them. Such a dataset resumes only while they hold.
ASSET_HASHES = {
    "cattle": "033dccc5a7842816e4e2b2bc6b765f0abb288703cb971dd355846fdab559decc",
    "deer": "ba43f1c21cb5cf972dfcaa6a07c07e41cc8ef6114c9aa41c72a35948c84b1a3c",
    "grevys_zebra": "a3b2be7fd5380c9cf4bfc376827c19f5f3c9bc7ff13c4295735deb691a189ebd",
    "horse": "8a2d3f1c451a19465dbd2d17c9aa6b86d57dbf93e265eba1657aa3cbaff07820",
    "sheep": "2abcaa140d7ad2382d5331124b545d91cb71c3fb78c5a2aff378be38f7854fa3",
    "yak": "3ffe787d26ac7bffb833031619c5292e587ea84990d93be58a9af84960cb0299",
    "zebra": "e0dd6c66b1e105dd6a977494c93e1a89dca711871261e56ab4b65f70e5dd7e5a",
}


@pytest.mark.parametrize("name", ASSET_HASHES)
def test_a_released_species_keeps_its_asset_hash(name):
    assert fingerprint(load_species(builtin_species()[name]).model_dump_json()) == ASSET_HASHES[name]
