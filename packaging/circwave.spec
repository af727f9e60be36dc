"""One folder with two programs. build.py runs this, once it has compiled the kernels."""

import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

from circwave import __version__

HERE = Path(SPECPATH)
sys.path.insert(0, str(HERE))

import contents
import licences

ICON = str(HERE.parent / "resources" / "icons" / "circwave.png")
KERNELS = Path(os.environ["NUMBA_CACHE_DIR"])

found = Analysis(
    [str(HERE / "application" / "entry.py")],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=[*sorted(contents.own_modules()), *contents.IMPORTED_BY_NAME],
    binaries=contents.loaded_by_cuda(contents.WHEELS),
    datas=[
        *collect_data_files("circwave", excludes=["**/__pycache__"]),  # pip's kernels
        *collect_data_files("circwave_gui"),
        *collect_data_files("circwave_resources"),
        (str(KERNELS), f"kernels/{KERNELS.name}"),
    ],
    excludes=contents.LEFT_OUT_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
)
binaries, datas = contents.pruned(found.binaries, found.datas)
if lacking := contents.lacking(found.pure, binaries):
    sys.exit(f"The application would lack: {', '.join(lacking)}")
licences.gather([*binaries, *datas, *found.pure], Path(os.environ["CIRCWAVE_LICENCES"]))
modules = PYZ(found.pure)


def windows_version(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")[:3]), 0)
    texts = {
        "ProductName": "CircWave",
        "FileDescription": "CircWave",
        "OriginalFilename": f"{name}.exe",
        "FileVersion": __version__,
        "ProductVersion": __version__,
        "LegalCopyright": "CircWave contributors",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    language = info.VarStruct("Translation", [0x0409, 0x04B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([language])],
    )


def program(name, console):
    return EXE(
        modules,
        found.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        icon=None if sys.platform == "linux" else ICON,
        version=windows_version(name) if sys.platform == "win32" else None,
    )


# Not "CircWave" and "circwave": on Windows and macOS those are one name.
programs = [program("circwave", console=True)]
if sys.platform != "linux":  # where a windowed program is no different, and build.py links it
    programs.insert(0, program("circwave-viewer", console=False))
folder = COLLECT(*programs, binaries, datas, name="circwave")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="CircWave.app",
        icon=ICON,
        version=__version__,
        bundle_identifier="circwave.viewer",
        info_plist={"CFBundleExecutable": "circwave-viewer", "LSBackgroundOnly": False},
    )
