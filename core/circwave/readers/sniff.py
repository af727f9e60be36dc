"""Tell a file's format from its first bytes."""

import re
import stat
from dataclasses import dataclass
from pathlib import Path

from circwave.readers.faults import WORKING_EXPORT, Unreadable

HEAD_BYTES = 1024
_ZEISS_EXTRAS = re.compile("_(hidef|iris|lslo|noise)$")  # exported beside a cube


@dataclass(frozen=True)
class Format:
    name: str
    module: str | None  # in this package, with `find(path) -> list[Series]`
    signature: bytes | None = None  # a pattern for the start of the file
    suffixes: tuple[str, ...] = ()  # only to report a damaged file instead of passing over it
    refusal: str | None = None


def _refused(name: str, signature: bytes | None, *suffixes: str) -> Format:
    refusal = f"CircWave cannot read {name} files. {WORKING_EXPORT}"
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
VOL = Format("Heidelberg VOL", "vol", rb"HSF-OCT", (".vol",))
E2E = Format("Heidelberg E2E", "e2e", rb"CMDb|E2EMultipleVolumeFile", (".e2e",))
TOPCON = Format("Topcon", "topcon", rb"FOCTF[AD][AS]", (".fda", ".fds"))
ZEISS = Format("Zeiss IMG", "zeiss", None, (".img",))
_FORMATS = (
    DICOM,
    PICTURE,
    VOL,
    E2E,
    TOPCON,
    HEYEX,
    ZEISS,
    _refused("Bioptigen OCT", rb"\xa5\xa7\xff\xff|\xff\xff\xa7\xa5|.{0,16}FRAMEHEADER"),
    _refused("Optovue, Optopol or Thorlabs .oct", None, ".oct", ".opt"),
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
    if claimed and not head:
        raise Unreadable("the file is empty")
    if claimed is HEYEX or (claimed is ZEISS and _ZEISS_EXTRAS.search(path.stem)):
        return None
    if claimed is None or claimed.signature is None:  # the name is all there is to go by
        return claimed
    raise Unreadable(f"the file is damaged, or is not the {claimed.name} file that its name says")


def claimed_format(path: Path) -> Format | None:
    return _BY_SUFFIX.get(path.suffix.lower())
