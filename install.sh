#!/bin/sh
# The same as: python3 install.py [EXTRA]...
python=$(command -v python3.11 || command -v python3 || echo "${PYTHON:-python}")
exec "$python" "$(dirname "$0")/install.py" "$@"
