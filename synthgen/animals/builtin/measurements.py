"""From a field guide's measurements to factors on the outline."""

from collections.abc import Callable

import numpy as np

from synthgen.animals.builtin.description import Proportions, Species
from synthgen.core.errors import UserError

# For each measurement: the factors that change it, each with the power of the shortfall that it is multiplied by.
LEVERS = {
    "length": {"length": 1.6},
    "tail": {"tail": 1.2},
    "ear": {"ears": 1.0},
    "horn": {"horns": 1.0},
    "weight_kg": {"width": 0.3, "belly": 0.2, "leg_length": -0.2, "leg_thickness": 0.08, "neck_thickness": 0.15},
}
MAX_STEPS = 16
TOLERANCE = 0.015
USUAL_LIMITS = (0.4, 2.2)
LIMITS = {"tail": (0.02, 8), "horns": (0.05, 4), "ears": (0.2, 4)}


def fitted_factors(species: Species, measure: Callable[[Proportions], dict[str, float]]) -> Proportions:
    """`measure` gives the measurements of the first body under some factors."""
    body, factors = species.bodies[0], species.proportions
    wanted = {name: value for name, value in species.measurements or () if value}
    for _ in range(MAX_STEPS):
        found = measure(factors)
        if "horn" in wanted and not found["horn"]:
            raise UserError("measurements.horn: this animal has no horns. Add some under `parts`.")
        shortfalls = {name: wanted[name] / found[name] for name in wanted}
        missed = [name for name in wanted if abs(shortfalls[name] - 1) > TOLERANCE]
        if not missed:
            return factors
        for name in wanted:
            for lever, power in LEVERS[name].items():
                factor = np.clip(getattr(factors, lever) * shortfalls[name] ** power, *LIMITS.get(lever, USUAL_LIMITS))
                factors = factors.model_copy(update={lever: float(factor)})
    name = missed[0]
    raise UserError(
        f'measurements.{name}: "{body.name}", {body.height:g} m tall, comes no nearer to {wanted[name]:g} than '
        f"{found[name]:.3g}. Give metres and kilograms for that body, or choose another plan."
    )
