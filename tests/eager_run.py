"""Runs that train in a second, and still find something to test the commands with."""

import pytest

from synthgen.workflows.train import train


def eager_run(data, folder, **options):
    """A new detector takes almost nothing for an animal. This one starts by taking almost everything for one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("synthgen.models.networks.layers.PRIOR_LOGIT", 1.0)
        train([data], folder, tasks=("detector", "pose", "viewpoint"), fresh=True, **options)
    return folder
