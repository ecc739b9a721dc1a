import sys

from tests.scenes import run

PRESSED_AT_EXIT = """
import atexit, signal
from synthgen.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
atexit.register(signal.raise_signal, signal.SIGINT)
main(["recount", "--help"])
"""


def test_ctrl_c_while_python_ends_prints_no_traceback():
    result = run(sys.executable, "-c", PRESSED_AT_EXIT)
    assert (result.stdout.startswith("Usage"), result.stderr) == (True, "")
