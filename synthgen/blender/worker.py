"""The script that a Blender worker runs: it answers calls, one JSON line each, until its input closes."""

import importlib
import importlib.util
import json
import os
import shutil
import sys
import traceback
from pathlib import Path

REPLY_PREFIX = "synthgen-reply "


def import_synthgen() -> None:
    """Load the package by its path. Its site-packages must stay off sys.path, or a second numpy gets in."""
    if "synthgen" not in sys.modules:
        spec = importlib.util.spec_from_file_location("synthgen", Path(__file__).parents[1] / "__init__.py")
        assert spec and spec.loader
        sys.modules["synthgen"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["synthgen"])


def serve() -> None:
    import_synthgen()
    from synthgen.core.errors import UserError

    scratch_dir = sys.argv[-1]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Blender's own chatter goes to the log
    try:
        for line in sys.stdin:
            call = json.loads(line)
            module, _, function = call["function"].rpartition(".")
            try:
                handler = getattr(importlib.import_module(f"synthgen.blender.{module}"), function)
                reply = {"result": handler(**call["arguments"])}
            except UserError as error:
                reply = {"user_error": str(error)}
            except Exception as error:
                traceback.print_exc()
                reply = {"failure": f"{type(error).__name__}: {error}"}
            print(f"\n{REPLY_PREFIX}{json.dumps(reply)}", file=replies, flush=True)
    finally:
        shutil.rmtree(scratch_dir, ignore_errors=True)  # its owner may have been killed


if __name__ == "__main__":
    serve()
