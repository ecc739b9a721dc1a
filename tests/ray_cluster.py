"""A real Ray cluster of two nodes, on the loopback address."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil

# The `ray` command. Left alone, it swaps 127.0.0.1 for the machine's outside address, or else admits no second node.
RAY_ON_LOOPBACK = """
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER, services.get_node_ip_address = True, lambda *_: "127.0.0.1"
main()
"""


def kill(node):
    for process in [psutil.Process(node.pid), *psutil.Process(node.pid).children(True)]:
        process.kill()
    node.wait()


@contextmanager
def two_nodes(monkeypatch):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps Ray on the loopback address, on Linux too
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    monkeypatch.setenv("RAY_health_check_period_ms", "1000")
    start = [sys.executable, "-c", RAY_ON_LOOPBACK, "start", "--block", "--node-ip-address=127.0.0.1"]
    start += ["--num-cpus=1", "--num-gpus=0", "--disable-usage-stats", "--object-store-memory=100000000"]
    nodes = []

    try:
        for role in (["--head", f"--port={port}", "--include-dashboard=false"], [f"--address=127.0.0.1:{port}"]):
            environment = os.environ | {"PYTHONUNBUFFERED": "1"}
            nodes.append(subprocess.Popen(start + role, stdout=subprocess.PIPE, text=True, env=environment))
            assert any("Ray runtime started" in line for line in nodes[-1].stdout)
        yield f"127.0.0.1:{port}", nodes
    finally:
        for node in nodes:
            kill(node)
