"""The networks and their training; the only importer of torch."""

import os

# An operation that Apple's GPU lacks then runs on the CPU. torch reads this as it is imported.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
