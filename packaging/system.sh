#!/bin/sh
# Installs the Linux packages that are missing for each purpose named: view, test, build.
# Other systems need none. Only the package manager runs as root.
set -eu
[ "$(uname)" = Linux ] || exit 0

debian_view="libcups2 libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libwayland-client0
  libwayland-cursor0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0
  libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxkbcommon-x11-0 fonts-noto-core"
debian_test="xvfb xauth xdotool poppler-utils dicom3tools orthanc fonts-noto-cjk"
debian_build="binutils libpython3-dev"
fedora_view="cups-libs dbus-libs fontconfig glib2 libglvnd-egl libglvnd-glx libwayland-client
  libwayland-cursor libX11-xcb libxkbcommon-x11 xcb-util-cursor xcb-util-keysyms xcb-util-wm
  google-noto-sans-fonts"
fedora_test="xorg-x11-server-Xvfb xdotool poppler-utils"
fedora_build="binutils"

if command -v apt-get >/dev/null; then
  family=debian
  # Newer releases rename some libraries, and list the old name under Provides.
  present=$(dpkg-query -W -f='${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
  python=python3-venv
elif command -v dnf >/dev/null; then
  family=fedora
  present=$(rpm -qa --qf '%{NAME}\n')
  python=python3
else
  echo "Neither apt nor dnf is here. docs/install.md lists the libraries that Qt needs." >&2
  exit 0
fi

wanted=
python3 -c 'import ensurepip' 2>/dev/null || wanted=$python
for purpose in "$@"; do
  case $family-$purpose in
    debian-view) wanted="$wanted $debian_view" ;;
    debian-test) wanted="$wanted $debian_test" ;;
    debian-build) wanted="$wanted $debian_build" ;;
    fedora-view) wanted="$wanted $fedora_view" ;;
    fedora-test) wanted="$wanted $fedora_test" ;;
    fedora-build) wanted="$wanted $fedora_build" ;;
    *) echo "usage: $0 [view] [test] [build]" >&2; exit 2 ;;
  esac
done

missing=
for package in $wanted; do
  echo "$present" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
  command -v sudo >/dev/null || { echo "Ask an administrator to install:$missing" >&2; exit 1; }
  sudo=sudo
fi
echo "Installing system packages:$missing"
# shellcheck disable=SC2086  # one word a package
if [ $family = fedora ]; then
  $sudo dnf install -y $missing
else
  $sudo apt-get update -q
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
  # The tests start an archive of their own. Debian's would listen on the network from now on.
  case $missing in *orthanc*)
    [ ! -d /run/systemd/system ] || $sudo systemctl disable --now orthanc ;;
  esac
fi
