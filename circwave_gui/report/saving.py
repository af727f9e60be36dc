"""Writing a report in the format that its file's name asks for."""

from pathlib import Path

from circwave.errors import CircWaveError
from circwave.files import save_bytes, unused_path
from circwave_gui.export.targets import check_export, scan_files
from circwave_gui.report.content import Report

FORMATS = {".pdf": "PDF", ".png": "PNG", ".dcm": "DICOM"}


def check_report_target(path: Path, source: Path | None, *, replace: bool) -> None:
    """`source` is the scan's file or folder, no part of which is ever written over."""
    if path.suffix.lower() not in FORMATS:
        raise CircWaveError(f"{path}: a report's name must end in .pdf, .png or .dcm.")
    check_export(path, scan_files([source] if source else []), replace=replace)


def save_report(
    report: Report, path: Path, paper: str = "a4", *, heat_maps: bool = False, replace: bool = False
) -> list[Path]:
    """Returns the files written. With DICOM, `heat_maps` adds a file beside `path` for each."""
    from circwave_gui.report.output import pdf_bytes, png_bytes

    suffix = path.suffix.lower()
    content = (png_bytes if suffix == ".png" else pdf_bytes)(report, paper)
    extras: dict[Path, bytes] = {}
    if suffix == ".dcm":
        from circwave_gui.export import dicom

        document, *captures = dicom.objects(report, content, heat_maps=heat_maps)
        content = dicom.to_bytes(document)
        for capture in captures:
            name = path.with_stem(f"{path.stem} heat map {capture.InstanceNumber}")
            extras[unused_path(name)] = dicom.to_bytes(capture)
    written: list[Path] = []
    try:
        for name, extra in extras.items():
            save_bytes(name, extra)
            written.append(name)
        save_bytes(path, content, replace=replace)
    except BaseException:
        for name in written:
            name.unlink()
        raise
    return [path, *written]
