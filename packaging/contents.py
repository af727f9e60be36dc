"""What goes into the application, where PyInstaller cannot tell by itself."""

import re
import sys
import sysconfig
from pathlib import Path

Entry = tuple[str, str | None, str]  # PyInstaller's: name in the application, source, kind

IMPORTED_BY_NAME = [
    "kernel_cache",
    "circwave_resources",
    *(f"PIL.{name}ImagePlugin" for name in ("Jpeg", "Png", "Bmp", "Tiff", "Jpeg2K")),
    *(f"imagecodecs.{name}" for name in ("_shared", "_shared_cython")),
    *(f"imagecodecs.{name}" for name in ("_jpeg8", "_jpegls", "_jpeg2k")),
    *(f"imagecodecs.{name}" for name in ("_imcd", "_zlib", "_deflate")),  # for TIFF
    "joblib.externals.loky.backend.popen_loky_posix",
]

LEFT_OUT_MODULES = [
    *("readline", "_gdbm", "_dbm"),  # these link GPL libraries
    *("tkinter", "_curses", "_curses_panel", "_uuid", "_crypt", "pip"),
    "setuptools",  # if present, PyInstaller imports it at every start
    *("PySide6.QtNetwork", "PIL._avif", "PIL._webp", "numba.np.ufunc.tbbpool"),
    *("triton", "torch.utils.tensorboard", "pyqtgraph.examples", "pyqtgraph.opengl"),
]

LEFT_OUT_FILES = re.compile(
    r"torch/(test|include|share)/|torch/bin/(?!torch_shm_manager)|torch/lib/\w*_test\."
    r"|pydicom/data/(test|charset)_files/|sklearn/datasets/(data|images)/|cv2/data/.*xml"
    r"|PySide6/(Qt/)?translations/|nibabel/(\w+/)?tests/"
)

# Linux libraries from outside any wheel that go into the application, with their licences.
SYSTEM_LIBRARIES = {
    "libpython3": "PSF-2.0",
    "libssl": "Apache-2.0",
    "libcrypto": "Apache-2.0",
    "libsqlite3": "public domain",
    "libffi": "MIT",
    "libbz2": "bzip2-1.0.6",
    "liblzma": "0BSD",
    "libmpdec": "BSD-2-Clause",
    "libzstd": "BSD-3-Clause",
    **dict.fromkeys(("libxcb-cursor", "libxcb-icccm", "libxcb-image", "libxcb-keysyms"), "MIT"),
    **dict.fromkeys(("libxcb-render-util", "libxcb-util", "libxcb-xkb", "libxcb-shape"), "MIT"),
    **dict.fromkeys(("libxkbcommon", "libxkbcommon-x11"), "MIT"),
}


def library_name(path: str) -> str:
    """libssl for libssl.so.3."""
    return Path(path).name.partition(".")[0]


def from_the_system(entry: Entry) -> bool:
    _, source, kind = entry
    wheels = Path(sysconfig.get_path("platlib")).resolve()
    outside = source is not None and not Path(source).resolve().is_relative_to(wheels)
    return sys.platform == "linux" and kind == "BINARY" and outside


def pruned(*tables: list[Entry]) -> list[list[Entry]]:
    """Without what is never used, or is better taken from the user's own desktop.

    Our copy of a desktop's library (fonts, GLib, C++) would not fit its drivers and settings.
    """

    def wanted(entry: Entry) -> bool:
        name, source, kind = entry
        if from_the_system(entry):
            return library_name(name) in SYSTEM_LIBRARIES
        path = source if kind == "SYMLINK" and source else name
        return not LEFT_OUT_FILES.match(Path(path).as_posix())

    return [list(filter(wanted, table)) for table in tables]
