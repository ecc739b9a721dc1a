import gc
import os
import struct
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.queues import SimpleQueue

from synthgen.jobs import pools


def die_while_sending(job, scene):
    gc.unfreeze()  # frozen objects are not listed
    (results,) = (one for one in gc.get_objects() if type(one) is SimpleQueue)
    os.write(results._writer.fileno(), struct.pack("!i", 1000) + b"the first bytes")
    os._exit(1)


def test_a_worker_that_dies_while_sending_its_scene_is_noticed(monkeypatch):
    monkeypatch.setattr(pools, "make_scene", die_while_sending)
    with pools.local_pool(None, 1) as pool:
        error = pool.submit(0, 0).exception(timeout=60)
    assert isinstance(error, BrokenProcessPool) and "end of file during message" in str(error.__cause__)
