"""Only the Qt plug-ins that CircWave uses. Others bring GTK, or Qt's GPL virtual keyboard."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

USED = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|platformthemes/libqxdgdesktopportal"
    r"|wayland-decoration-client/libbradient"
    r"|wayland-shell-integration/libxdg-shell"
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in binaries
    if "plugins" not in Path(folder).parts or USED.search(Path(source).as_posix())
]
