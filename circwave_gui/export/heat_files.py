"""Heat maps as grey PNG files, the size of their B-scans. No Qt."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from circwave.errors import CircWaveError
from circwave.files import save_bytes, unused_path
from circwave.results import Analysis, BScanResult
from circwave.scan import Scan


class HeatMapFolder:
    """Each map is for the likelier disease. A name that is taken gets a number."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CircWaveError(f"The folder {folder} cannot be made: {error.strerror}.") from error
        self.folder = folder

    def save(self, scan: Scan, analysis: Analysis) -> dict[int, Path]:
        name = scan.source.resolve().stem[:60] if scan.source else "scan"
        results = [result for result in analysis.bscans if result and result.evidence]
        with ThreadPoolExecutor(4) as pool:
            pictures = pool.map(_encoded, results) if len(results) > 1 else map(_encoded, results)
            return {
                result.index: self._write(f"{name}-s{scan.series}-b{result.index:03}", picture)
                for result, picture in zip(results, pictures, strict=True)
            }

    def _write(self, stem: str, picture: bytes) -> Path:
        path = unused_path(self.folder / f"{stem}.png")
        save_bytes(path, picture)
        return path


def _encoded(result: BScanResult) -> bytes:
    assert result.evidence and result.likeliest_disease
    return cv2.imencode(".png", result.evidence.on_scan(result.likeliest_disease))[1].tobytes()
