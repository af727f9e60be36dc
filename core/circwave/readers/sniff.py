"""Tell a file's format from its first bytes."""

import re
import stat
import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from circwave.readers.faults import WORKING_EXPORT, Unreadable
from circwave.readers.streams import ZLIB, Inflating, read_up_to

HEAD_BYTES = 1024
_ZEISS_EXTRAS = re.compile("_(hidef|iris|lslo|noise|FlowCube_(z|raw))$")  # exported beside a cube
# Sound files that turn up under a scan's extension.
_OTHER_KINDS = {
    rb"GIF8": "a GIF picture",
    rb"RIFF.{4}WEBP": "a WebP picture",
    rb".{4}ftyp": "a HEIC or AVIF picture",
    rb".{4}jP  |\xff\x4f\xff\x51": "a JPEG 2000 picture",
    rb"%PDF": "a PDF document",
    rb"PK\x03\x04": "a ZIP archive under another name",
    rb"version https://git-lfs": "a Git LFS pointer to the file",
    rb"(?i)\s*<(!doctype )?html": "a web page",
}


@dataclass(frozen=True)
class Format:
    name: str
    module: str | None  # in this package, with `find(path) -> list[Series]`
    signature: bytes | None = None  # a pattern for the start of the file
    suffixes: tuple[str, ...] = ()  # only to report a damaged file instead of passing over it
    refusal: str | None = None


def _refused(
    name: str, signature: bytes | None, *suffixes: str, advice: str = WORKING_EXPORT
) -> Format:
    refusal = f"CircWave cannot read {name} files. {advice}"
    return Format(name, None, signature, suffixes, refusal)


# A DICOM preamble may itself be a TIFF header, so DICOM is tried first.
DICOM = Format(
    "DICOM", "dicom", rb".{128}DICM|[\x02\x08]\0[\0-\x18]\0([A-Z]{2}|.\0\0\0)", (".dcm", ".dicom")
)
PICTURE = Format(
    "picture",
    "pictures",
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|BM.{12}[\x0c-\x7c]\0\0\0",
    (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp"),
)
HEYEX = Format("HEYEX XML", "heyex", rb".*?<\0*H\0*E\0*D\0*X", (".xml",))
VOL = Format("Heidelberg VOL", "vol", rb"HSF-OCT|ep-v\d", (".vol",))
E2E = Format("Heidelberg E2E", "e2e", rb"CMDb|E2EMultipleVolumeFile", (".e2e",))
TOPCON = Format("Topcon", "topcon", rb"FOCTF[AD][AS]", (".fda", ".fds"))
ZEISS = Format("Zeiss IMG", "zeiss", None, (".img",))
NIFTI = Format("NIfTI", "nifti", rb".{344}n\+1\0|.{4}n\+2\0", (".nii",))
NRRD = Format("NRRD", "nrrd", rb"NRRD000", (".nrrd", ".nhdr"))
METAIMAGE = Format(
    "MetaImage", "metaimage", rb"(\xef\xbb\xbf)?(\w+ *=[^\n]*\n)*NDims *=", (".mha", ".mhd")
)
NPY = Format("NumPy", "npy", rb"\x93NUMPY", (".npy",))
VIDEO = Format(
    "video",
    "video",
    rb"RIFF.{4}AVI |.{4}ftyp(?!hei|hev|avi[fs]|m[is]f1|M4A|crx|jp2)",
    (".avi", ".mp4", ".mov"),
)
# Documents and Thorlabs scans are ZIP archives too, so the name has a say.
ZIP = Format("ZIP", None, None, (".zip", ".npz"))
_FORMATS = (
    DICOM,
    PICTURE,
    VOL,
    E2E,
    TOPCON,
    NIFTI,
    NRRD,
    METAIMAGE,
    NPY,
    VIDEO,
    HEYEX,
    ZEISS,
    ZIP,
    _refused("Bioptigen OCT", rb"\xa5\xa7\xff\xff|\xff\xff\xa7\xa5|.{0,16}FRAMEHEADER"),
    _refused("Optovue, Optopol or Thorlabs .oct", None, ".oct", ".opt"),
    _refused("7z or RAR", rb"7z\xbc\xaf|Rar!\x1a", advice="Unpack it, and open the folder"),
    _refused("Canon .exd", None, ".exd"),
    _refused("Heidelberg database", None, ".sdb", ".edb"),
)
_SIGNATURES = [(re.compile(f.signature, re.DOTALL), f) for f in _FORMATS if f.signature]
_BY_SUFFIX = {suffix: format for format in _FORMATS for suffix in format.suffixes}


def sniff(path: Path) -> Format | None:
    """The format; None for a file that is no scan. Raises for one that only claims to be."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        return None
    with path.open("rb", buffering=0) as file:
        head = file.read(HEAD_BYTES)
    for signature, format in _SIGNATURES:
        if signature.match(head):
            return format
    claimed = claimed_format(path)
    if head.startswith(b"PK\3\4") and not path.suffix:
        return ZIP
    if head.startswith(b"\x1f\x8b") and _is_packed_nifti(path):
        return NIFTI
    if claimed is VOL and _has_vol_bscans(path, head):
        return VOL
    if claimed and not head:
        raise Unreadable("the file is empty")
    if claimed is HEYEX or (claimed is ZEISS and _ZEISS_EXTRAS.search(path.stem)):
        return None
    if claimed is None or claimed.signature is None:  # the name is all there is to go by
        return claimed
    for start, name in _OTHER_KINDS.items():
        if re.match(start, head, re.DOTALL):
            raise Unreadable(f"it is really {name}, which CircWave cannot read. {WORKING_EXPORT}")
    raise Unreadable(f"the file is damaged, or is not the {claimed.name} file that its name says")


def _is_packed_nifti(path: Path) -> bool:
    with path.open("rb") as file, suppress(zlib.error):
        start = read_up_to(Inflating(file, ZLIB), HEAD_BYTES)
        return bool(re.match(NIFTI.signature or b"", start, re.DOTALL))
    return False


def _has_vol_bscans(path: Path, head: bytes) -> bool:
    """Programs that write VOL files put their own name first, but keep that of the B-scans."""
    columns, rows = struct.unpack_from("<2I", head.ljust(56), 48)
    with path.open("rb") as file:
        file.seek(min(2048 + columns * rows, path.stat().st_size))
        return file.read(6) == b"HSF-BS"


def claimed_format(path: Path) -> Format | None:
    return NIFTI if path.name.lower().endswith(".nii.gz") else _BY_SUFFIX.get(path.suffix.lower())
