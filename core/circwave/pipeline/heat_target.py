"""Which disease a heat map is for."""

from circwave.results import NORMAL, Analysis, BScanResult


def eyes_disease(analysis: Analysis | None) -> str | None:
    """The class whose evidence speaks for the eye."""
    lead = analysis.bscans[analysis.telling[0]] if analysis and analysis.telling else None
    if analysis and lead and lead.evidence and analysis.label in lead.evidence.flattened:
        return analysis.label
    return lead.likeliest_disease if lead else None


def evidence_shown(result: BScanResult | None, eyes: str | None) -> str | None:
    """A B-scan's own disease, which may differ from the eye's; on a normal one, the eye's."""
    own = result.likeliest_disease if result else None
    return own if result and result.verdict != NORMAL else eyes or own
