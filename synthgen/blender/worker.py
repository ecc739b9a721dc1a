"""The script that a Blender worker runs: it answers calls, one JSON line each, until its input closes."""

import importlib
import json
import os
import shutil
import sys
import traceback

from synthgen.core.errors import UserError

REPLY_PREFIX = "synthgen-reply "


def serve() -> None:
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
