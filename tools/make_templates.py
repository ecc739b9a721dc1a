"""Writes synthgen/rigging/templates.npz. Run it after adding a built-in species or changing one's shape.

python tools/make_templates.py
"""

import numpy as np

from synthgen.core.arrays import save_arrays
from synthgen.rigging.templates import FILE, make_templates

if __name__ == "__main__":
    save_arrays(FILE, make_templates())
    np.savez_compressed(FILE, **dict(np.load(FILE)))
