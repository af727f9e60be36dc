#!/bin/sh
# Sets everything up and runs the tests. Arguments go to pytest.
set -eu
here=$(dirname "$0")
sh "$here/system.sh" view test
exec "${PYTHON:-python3}" "$here/launch.py" test "$@"
