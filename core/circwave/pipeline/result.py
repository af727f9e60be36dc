"""An eye's findings and volumes, less what the doctor struck out.

The panel, the worklist, the report, the JSON and the CSV all present one of these.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from circwave.findings import FLUIDS, NEOVASCULAR, OUTLINED, by_urgency, mask_value
from circwave.masks import Mask
from circwave.measurement import Adjustments, Fluid, Measurement, Strike, measure
from circwave.measurement.fluid import Volume, measure_fluid
from circwave.measurement.layout import layout_in_micrometres
from circwave.results import Analysis
from circwave.scan import Scan

LEAST_NL = 0.01  # stands for any smaller pocket, since 0 means that there is none
_NOT_MEASURED = "The scan has not been measured yet."


@dataclass(frozen=True, eq=False)
class Summary:
    analysis: Analysis
    fluid: Fluid  # its volumes are rounded
    central_um: float | None
    bscans: dict[str, tuple[int, ...]]  # by finding that stands, the plainest first
    struck: dict[str, tuple[int, ...]]  # by finding, the B-scans with a pocket struck out

    @property
    def findings(self) -> tuple[str, ...]:
        """Most urgent first."""
        return tuple(self.bscans)

    @property
    def listed(self) -> tuple[str, ...]:
        """Those found, then those that can be outlined, of which "none" is worth saying."""
        return tuple(dict.fromkeys((*self.bscans, *self.struck, *OUTLINED)))

    @property
    def struck_out(self) -> tuple[str, ...]:
        """Wholly."""
        return tuple(name for name in self.struck if name not in self.bscans)

    def findings_on(self, index: int) -> tuple[str, ...]:
        return tuple(name for name, bscans in self.bscans.items() if index in bscans)


def is_wet(findings: Collection[str]) -> bool:
    """Confluent drusen pass for new vessels, so it takes fluid as well."""
    return NEOVASCULAR in findings and any(name in findings for name in FLUIDS)


def summarise(
    scan: Scan,
    analysis: Analysis,
    adjustments: Adjustments | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Summary:
    """The layers are traced only where they can give a thickness or the fovea."""
    if _has_area(scan):
        return summary_of(measure(scan, adjustments, analysis=analysis, cancelled=cancelled))
    return unmeasured_summary(scan, analysis, adjustments.struck if adjustments else ())


def summary_of(measurement: Measurement) -> Summary:
    return _summary(measurement.analysis, measurement.fluid, measurement.central_um)


def unmeasured_summary(scan: Scan, analysis: Analysis, struck: tuple[Strike, ...] = ()) -> Summary:
    """The findings, with every volume unknown."""
    if _has_area(scan):
        fluid = measure_fluid(scan, analysis.bscans, None, None, struck)
        return _summary(analysis, replace(fluid, reason=_NOT_MEASURED), None)
    fluid = measure_fluid(scan, analysis.bscans, layout_in_micrometres(scan), None, struck)
    return _summary(analysis, fluid, None)


def _has_area(scan: Scan) -> bool:
    layout = layout_in_micrometres(scan) if len(scan) > 1 and scan.spacing.axial else None
    return bool(layout and layout.pattern)


def _summary(analysis: Analysis, fluid: Fluid, central_um: float | None) -> Summary:
    bscans, struck = {}, {}
    for name in by_urgency(analysis.findings):
        showing = analysis.bscans_with(name)
        if name in OUTLINED and (left := _areas_left(analysis, fluid, name)):
            struck[name] = tuple(left)
            whole = [index for index in showing if index not in left]
            showing = (*whole, *(index for index in showing if left.get(index)))
        if showing:
            bscans[name] = showing
    volumes = {
        name: {
            region: _rounded(volume, present=region == "total" and name in bscans)
            for region, volume in regions.items()
        }
        for name, regions in fluid.volumes.items()
    }
    central = None if central_um is None else round(float(central_um), 1)
    return Summary(analysis, replace(fluid, volumes=volumes), central, bscans, struck)


def _areas_left(analysis: Analysis, fluid: Fluid, finding: str) -> dict[int, int]:
    """The finding's pixels on each B-scan where some were struck out."""
    return {
        result.index: _area(kept, finding)
        for result, kept in zip(analysis.bscans, fluid.masks, strict=True)
        if result and result.mask and kept and kept is not result.mask
        if _area(kept, finding) < _area(result.mask, finding)
    }


def _area(mask: Mask, finding: str) -> int:
    return int((mask.box == mask_value(finding)).sum())


def _rounded(volume: Volume, *, present: bool) -> Volume:
    if volume.nl is None or not (volume.nl or present):
        return volume
    return replace(volume, nl=max(round(volume.nl, 2), LEAST_NL))
