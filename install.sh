#!/usr/bin/env bash
# Installs synthgen into .venv, with any extras named: ./install.sh train
set -euo pipefail
cd "$(dirname "$0")"

apt_install() {
  [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq && apt-get install -y -qq "$@"
}

if [ ! -x .venv/bin/pip ]; then
  python=${PYTHON:-$(command -v python3.11 || command -v python3 || true)}
  if ! "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null; then
    echo "synthgen needs Python 3.11, the only one that Blender 4.2's module exists for. Install it with" >&2
    echo "'sudo apt-get install python3.11-venv', 'uv python install 3.11' or 'conda create -n py311 python=3.11'," >&2
    echo "and run this again. If it is not on PATH: PYTHON=/path/to/python3.11 ./install.sh" >&2
    exit 1
  fi
  "$python" -m venv .venv || { apt_install python3.11-venv && "$python" -m venv .venv; }
fi

extras=$(IFS=,; echo "$*")
.venv/bin/pip install --quiet --editable ".${extras:+[$extras]}"
case ",$extras," in *,train,*)
  # TrackEval's own requirements would bring a second OpenCV.
  .venv/bin/pip install --quiet --no-deps trackeval==1.3.0 tabulate
esac

if ! problem=$(.venv/bin/synthgen host --check 2>&1); then
  # shellcheck disable=SC2046
  apt_install $(.venv/bin/python -c 'from synthgen.blender.host import SYSTEM_PACKAGES as p; print(p)') ||
    { echo "$problem" >&2; exit 1; }
  .venv/bin/synthgen host --check >/dev/null
fi
echo "Installed. Run .venv/bin/synthgen, or first: source .venv/bin/activate"
