#!/bin/sh
# Sets everything up and opens the viewer. Arguments go to `circwave`.
set -eu
here=$(dirname "$0")
sh "$here/system.sh" view
exec "${PYTHON:-python3}" "$here/launch.py" start "$@"
