import os
import signal

import pytest

from synthgen.blender import process
from synthgen.blender.process import BlenderFailure, BlenderProcess


def test_a_hung_blender_is_killed_and_the_next_call_gets_a_new_one(monkeypatch):
    with BlenderProcess() as blender:
        blender.call("devices.choose", wanted="cpu")
        scratch_dir = blender.scratch_dir
        os.kill(blender.pid, signal.SIGSTOP)
        with monkeypatch.context() as patch, pytest.raises(BlenderFailure, match="status -9"):
            patch.setattr(process, "STALLED_AFTER_S", 0.1)
            blender.call("devices.choose", wanted="cpu")
        assert not scratch_dir.exists()
        assert blender.call("devices.choose", wanted="cpu")["kind"] == "cpu"
