"""Fills the cache with built-in bodies, on all cores. Threads would not help: building one holds Python's lock."""

from collections.abc import Iterable

from synthgen.animals.bake import bake
from synthgen.animals.builtin import Species
from synthgen.animals.generated_rig import is_written, rig_of
from synthgen.blender.process import BlenderProcess
from synthgen.core.errors import UserError
from synthgen.jobs.pools import affordable_workers, core_count, process_pool
from synthgen.jobs.schedule import Failure, run_tasks

# Starting a worker and its Blender costs about as much as a body.
MIN_BODIES, BODIES_PER_WORKER = 6, 2
WORKER_BYTES = 1_000_000_000

_blender = BlenderProcess()  # in a worker, which keeps it from body to body


def bake_ahead(kinds: Iterable[Species]) -> None:
    """Only where enough are missing to gain by it. `bake` makes any that are missing afterwards."""
    bodies = ((species, body) for species in kinds for body in range(len(species.bodies)))
    # A species' other bodies wait for the surface that its first one builds.
    missing = sorted((task for task in bodies if not is_written(*task)), key=lambda task: task[1])
    workers = affordable_workers(min(core_count(), len(missing) // BODIES_PER_WORKER), WORKER_BYTES)
    if len(missing) >= MIN_BODIES and workers > 1:
        with process_pool(_bake, workers, _stop_blender) as pool:
            for outcome in run_tasks(pool, missing, "bodies"):
                if isinstance(outcome, Failure) and outcome.is_users_to_mend:
                    raise UserError(outcome.cause)


def _bake(task: tuple[Species, int]) -> None:
    bake(rig_of(*task), _blender)


def _stop_blender() -> None:
    _blender.stop()
