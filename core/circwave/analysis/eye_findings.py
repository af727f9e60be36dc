"""Which findings on a scan's B-scans stand for the eye."""

from collections.abc import Sequence

from circwave.findings import FINDINGS, NEOVASCULAR, OCCLUSION
from circwave.results import BScanResult

SPARSE = 25  # B-scans; up to this, a lesion may show on only one
NEVER_ALONE = (NEOVASCULAR, OCCLUSION)  # wider than the gap between a dense raster's B-scans


def confirmed(results: Sequence[BScanResult | None]) -> list[BScanResult | None]:
    """In a dense raster, take away a faint finding that neither neighbour shares.

    Of dozens of B-scans one nearly always shows a speck of something, and a real pocket of that
    size would lie on the next B-scan too. A neighbour that was not graded refutes nothing.
    """
    if len(results) <= SPARSE:
        return list(results)

    def stands(name: str, place: int, result: BScanResult) -> bool:
        beside = [results[k] for k in (place - 1, place + 1) if 0 <= k < len(results)]
        shared = any(not (other and other.chances) or name in other.findings for other in beside)
        return shared or not (name in result.faint or name in NEVER_ALONE)

    return [
        result and result.with_only([n for n in result.findings if stands(n, place, result)])
        for place, result in enumerate(results)
    ]


def findings_of(results: Sequence[BScanResult | None]) -> tuple[str, ...]:
    return tuple(name for name in FINDINGS if any(r and name in r.findings for r in results))
