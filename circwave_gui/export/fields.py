"""An Analysis as the fields of `classify --json`. No Qt."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from circwave.results import Analysis, BScanResult


def analysis_fields(
    analysis: Analysis, heatmaps: Mapping[int, Path] | None = None
) -> dict[str, Any]:
    """`heatmaps` names the file saved for each B-scan index; without it there is no such field."""
    bscans = [
        {"index": result.index, **_finding(result)}
        for result in analysis.bscans
        if result is not None
    ]
    if heatmaps is not None:
        for fields in bscans:
            path = heatmaps.get(fields["index"])
            fields["heatmap"] = None if path is None else str(path)
    return {
        **_finding(analysis),
        "graded": analysis.graded,
        "telling": [int(index) for index in analysis.telling],
        "model": {"name": analysis.model.name, "fingerprint": analysis.model.fingerprint},
        "bscans": bscans,
    }


def _finding(result: Analysis | BScanResult) -> dict[str, Any]:
    chances = result.probabilities
    return {
        "verdict": result.verdict,
        "reason": result.reason,
        "probabilities": chances and {name: round(float(p), 6) for name, p in chances.items()},
        "neovascular": bool(result.neovascular),
    }
