"""Installs synthgen into .venv, on Windows, macOS or Linux, with any extras named: python install.py train

It starts on any Python from 3.7, to be able to say which one it needs.
"""

import configparser
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
VERSIONS = ("3.11", "3.13", "3.12")  # by preference: Blender's module exists for 3.11 alone
EXTRAS_WITH_TORCH = {"train", "ultralytics"}
# PyPI's torch brings CUDA on Linux, and none on Windows. By system, and whether there is an NVIDIA card.
TORCH_INDEXES = {
    ("linux", False): "https://download.pytorch.org/whl/cpu",
    ("win32", True): "https://download.pytorch.org/whl/cu130",
}
INDEX_VARIABLE = "SYNTHGEN_TORCH_INDEX"  # a mirror; or empty, for the torch that pip itself finds
PROBE_TIMEOUT_S = 15
CAPTURED = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}


def output_of(*command):
    """Empty if it fails."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, **CAPTURED)
    except OSError:
        return ""
    return "" if done.returncode else done.stdout.strip()


def succeeds(*command):
    return subprocess.call([str(word) for word in command], cwd=ROOT) == 0


def find_python():
    """The command of the best one."""
    commands = [[sys.executable]]
    for version in VERSIONS:
        commands.append(["py", f"-{version}"] if sys.platform == "win32" else [f"python{version}"])
    if os.environ.get("PYTHON"):
        commands = [[os.environ["PYTHON"]]]
    ask = "import sys; print('%d.%d' % sys.version_info[:2])"
    found = {output_of(*command, "-c", ask): command for command in reversed(commands)}
    for version in VERSIONS:
        if version in found:
            return version, found[version]
    sys.exit(
        "synthgen needs Python 3.11, which can also render, or else 3.12 or 3.13. Get it from python.org, or with\n"
        "'uv python install 3.11' or 'conda create -n py311 python=3.11', and run this again with it."
    )


def apt_installs(*packages):
    may = shutil.which("apt-get") and os.geteuid() == 0
    return may and succeeds("apt-get", "update", "-qq") and succeeds("apt-get", "install", "-y", "-qq", *packages)


def make_environment():
    version, python = find_python()
    command = [*python, "-m", "venv", ROOT / ".venv"]
    if not (succeeds(*command) or (apt_installs(f"python{version}-venv") and succeeds(*command))):
        sys.exit("The folder .venv could not be made; see above.")


def pip_installs(*arguments):
    return succeeds(SCRIPTS / "python", "-m", "pip", "install", "--quiet", *arguments)


def torch_index():
    has_nvidia_card = "GPU" in output_of("nvidia-smi", "--list-gpus")
    return os.environ.get(INDEX_VARIABLE, TORCH_INDEXES.get((sys.platform, has_nvidia_card), "")).rstrip("/")


def answers(index):
    """pip would go on trying for minutes."""
    try:
        with urlopen(f"{index}/torch/", timeout=PROBE_TIMEOUT_S):
            return True
    except (OSError, ValueError, HTTPException):
        return False


def install_torch(train_requirements):
    """The build for this machine, which the main install then keeps."""
    index = torch_index()
    wanted = [line for line in train_requirements.split() if line.startswith("torch")]
    if index and not (answers(index) and pip_installs("--no-deps", "--index-url", index, *wanted)):
        cost = "it cannot use your NVIDIA card" if sys.platform == "win32" else "it brings 5 GB of CUDA libraries"
        print(f"torch could not be had from {index}. The usual build is installed instead; {cost}.", flush=True)


def check_blender():
    """Only rendering needs it, so its absence is no failure. A library that it cannot load is one."""
    command = [str(SCRIPTS / "python"), "-m", "synthgen", "host", "--check"]
    problem = subprocess.run(command, cwd=ROOT, **CAPTURED)
    if not problem.returncode:
        return
    if "none was found" in problem.stderr:
        print(problem.stderr.strip().replace("Error: This", "Rendering"))
        return
    packages = re.search(r"apt-get install (.+)", problem.stderr)
    if not (packages and apt_installs(*packages[1].split()) and output_of(*command)):
        sys.exit(problem.stderr.strip())


def main(arguments):
    os.environ["PYTHONIOENCODING"] = "utf-8"  # on Windows, pip fails to print most letters of a path into a pipe
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    known, extras = setup["options.extras_require"], " ".join(arguments).lower().replace(",", " ").split()
    if not set(extras) <= set(known):
        sys.exit(f"Usage: python install.py [EXTRA]...\nThe extras are: {', '.join(known)}.")
    if not output_of(str(SCRIPTS / "python"), "-m", "pip", "--version"):
        make_environment()
    print("Installing. This can take several minutes.", flush=True)
    if EXTRAS_WITH_TORCH.intersection(extras):
        install_torch(known["train"])
    if not pip_installs("--editable", f".[{','.join(extras)}]" if extras else "."):
        sys.exit("pip could not install synthgen; see above.")
    check_blender()
    activate = r".venv\Scripts\activate" if sys.platform == "win32" else "source .venv/bin/activate"
    print(f"Installed. Run {(SCRIPTS / 'synthgen').relative_to(ROOT)}, or first: {activate}")


if __name__ == "__main__":
    main(sys.argv[1:])
