import os
import signal
import sys
import time
from contextlib import suppress

import psutil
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


def test_a_busy_blender_behind_an_idle_launcher_is_not_taken_for_hung(tmp_path, monkeypatch):
    """As in a venv on Windows. CPU times are made up, since a loaded machine may give a process none for a while."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr(process, "STALLED_AFTER_S", 0.1)
    monkeypatch.setattr(
        psutil.Process, "cpu_times", lambda member: (time.time() if member.pid != blender.pid else 0, 0)
    )
    with BlenderProcess() as blender:
        assert blender.call("devices.choose", wanted="cpu")["kind"] == "cpu"
        assert blender.memory_bytes > 50_000_000
        children = psutil.Process(blender.pid).children()
    assert children
    deadline = time.monotonic() + 10
    with suppress(psutil.NoSuchProcess):
        while children[0].status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
