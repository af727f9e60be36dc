#!/bin/sh
# Puts CircWave, from wherever this folder lies, in your desktop's menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp -f "$here/circwave.svg" "$share/icons/hicolor/scalable/apps/"
program=$(printf %s "$here/circwave-viewer" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
  grep -v '^Exec=' "$here/circwave.desktop"
  printf 'Exec="%s" %%F\n' "$program"
} >"$share/applications/circwave.desktop"
echo "CircWave is in the menu."
