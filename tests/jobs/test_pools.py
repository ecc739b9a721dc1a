import os
import subprocess
import sys
from concurrent.futures import Future

import psutil

from synthgen.jobs.pools import Pool, node_slots, process_pool
from synthgen.jobs.schedule import ATTEMPTS, Failure, run_tasks


def test_a_worker_that_dies_costs_only_its_own_task():
    def work(task):
        return os._exit(1) if task == 1 else bytes(task * 1_000_000)

    with process_pool(work, 1) as pool:
        first, failed, last = run_tasks(pool, range(3), "tasks")
    assert (len(first), failed.task, len(last)) == (0, 1, 2_000_000)


def test_workers_do_not_run_a_users_script_again(tmp_path):
    (tmp_path / "script.py").write_text(
        "from synthgen.jobs.pools import process_pool\n"
        "print('started')\n"
        "with process_pool(abs, 1) as pool:\n"
        "    print(pool.submit(0, -3).result())\n"
    )
    result = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == (["started", "3"], "")


def test_a_crashing_task_is_tried_again_and_then_given_up():
    tried = []

    def submit(_slot, task):
        tried.append(task)
        future = Future()
        future.set_exception(OSError("gone")) if task == 1 else future.set_result(task)
        return future

    first, failed, last = run_tasks(Pool(submit, lambda: 1), range(3), "tasks")
    assert (first, last, tried.count(1)) == (0, 2, ATTEMPTS)
    assert isinstance(failed, Failure)
    assert (failed.task, failed.cause) == (1, "OSError: gone")


def test_ray_nodes_get_tasks_by_their_memory_and_a_gpu_idles_no_other_node():
    small, with_gpu = {"CPU": 16, "memory": 7e9}, {"CPU": 8, "GPU": 1, "memory": 64e9}
    assert [node_slots(node, "auto", 2e9) for node in (small, with_gpu)] == [[0] * 3, [0.5] * 2]
    assert [len(node_slots(node, "cpu", 2e9)) for node in (small, with_gpu)] == [3, 8]
    assert [len(node_slots(node, "cuda", 2e9)) for node in (small, with_gpu)] == [0, 2]


def test_an_idle_worker_follows_a_killed_parent():
    script = (
        "import os\n"
        "from synthgen.jobs.pools import process_pool\n"
        "with process_pool(lambda _: os.getpid(), 1) as pool:\n"
        "    print(pool.submit(0, 0).result(), flush=True)\n"
        "    input()\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        parent.wait()
        parent.communicate(timeout=30)  # the worker holds the other end of the pipe for as long as it lives
    assert not psutil.wait_procs([worker], timeout=2)[1] or worker.status() == psutil.STATUS_ZOMBIE
