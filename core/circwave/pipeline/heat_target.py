"""Which disease a heat map is for. No view chooses for itself."""

from circwave.results import NORMAL, Analysis, BScanResult


def eye_target(analysis: Analysis | None) -> str | None:
    """The class whose evidence speaks for the eye; None until there is a verdict."""
    lead = analysis.bscans[analysis.telling[0]] if analysis and analysis.telling else None
    if analysis and lead and lead.evidence and analysis.label in lead.evidence.flattened:
        return analysis.label
    return lead.likeliest_disease if lead else None


def bscan_target(bscan: BScanResult | None, analysis: Analysis | None) -> str | None:
    """A B-scan's own disease, which may differ from the eye's; on a normal one, the eye's."""
    if bscan is None or bscan.evidence is None:
        return None
    eyes = eye_target(analysis) if bscan.verdict == NORMAL else None
    return eyes if eyes in bscan.evidence.flattened else bscan.likeliest_disease
