"""What the model can find in a retina, and how each finding is named, coloured and ranked."""

from collections.abc import Collection
from dataclasses import dataclass

IRF, SRF, PED = "irf", "srf", "ped"
NEOVASCULAR, MEMBRANE = "neovascular", "membrane"
HOLE, OCCLUSION = "hole_or_traction", "artery_occlusion"


@dataclass(frozen=True)
class Finding:
    wording: str
    short: str  # where a column is narrow
    colour: str  # from Okabe and Ito's palette for colour-blind readers
    urgency: int  # the higher, the sooner a doctor should look
    look_alikes: str
    needs_fluid: bool = False  # without fluid it is no more urgent than drusen


FINDINGS = {  # most urgent first
    OCCLUSION: Finding(
        "artery occlusion", "Occlusion", "#D55E00", 6, "other ischaemia of the inner retina"
    ),
    NEOVASCULAR: Finding(
        "new vessels", "New vessels", "#D55E00", 5, "confluent drusen and scars", needs_fluid=True
    ),
    HOLE: Finding(
        "macular hole or traction", "Hole/traction", "#E69F00", 4, "a pseudohole or schisis"
    ),
    IRF: Finding("intraretinal fluid", "IRF", "#56B4E9", 3, "degenerative cavities and schisis"),
    SRF: Finding("subretinal fluid", "SRF", "#F0E442", 3, "vitelliform material"),
    MEMBRANE: Finding(
        "epiretinal membrane", "Membrane", "#009E73", 2, "an attached posterior hyaloid"
    ),
    PED: Finding("drusen or detachment", "Drusen/PED", "#CC79A7", 1, "subretinal material"),
}
OUTLINED = (IRF, SRF, PED)  # in a mask these are 1, 2 and 3
FLUIDS = (IRF, SRF)
OTHER_DISEASES = (OCCLUSION, HOLE, MEMBRANE)  # as the main disease, they make the verdict "other"


def mask_value(finding: str) -> int:
    return OUTLINED.index(finding) + 1


def by_urgency(findings: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in FINDINGS if name in findings)


def urgency(findings: Collection[str]) -> int:
    """That of the most urgent one, and 0 for none."""
    wet = any(name in findings for name in FLUIDS)
    ranked = (PED if FINDINGS[name].needs_fluid and not wet else name for name in findings)
    return max((FINDINGS[name].urgency for name in ranked), default=0)
