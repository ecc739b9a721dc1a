"""The script that Blender runs: start_worker.py -- BLENDERPROC_DIR SCRATCH_DIR"""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Only our own package becomes importable: the site-packages round it would shadow Blender's numpy.
    sys.path.insert(0, str(Path(__file__).parents[2]))
    import synthgen  # noqa: F401

    del sys.path[0]
    from synthgen.blender import worker

    worker.run_and_exit(worker.serve)
