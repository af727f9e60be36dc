"""From a model's numbers to the verdict on one B-scan."""

from collections.abc import Mapping

from circwave.analysis.runner import Reading
from circwave.analysis.screening import DOUBT_FROM, REFUSE_FROM, likeliest_fault
from circwave.model.model import Model
from circwave.preprocessing.geometry import Geometry
from circwave.results import AMD, NORMAL, UNCERTAIN, UNGRADABLE, BScanResult, Evidence

SURE_OF_DISEASE, SURE_OF_NORMAL = 0.65, 0.8  # a missed disease costs more than a second look
NEOVASCULAR_FROM, OTHER_FROM = 0.5, 0.5
WARM = 64  # of the heat map's 255
OTHER_DISEASE = "The retina looks abnormal, but not like a disease that the model knows."


def judge_bscan(index: int, reading: Reading, model: Model, geometry: Geometry) -> BScanResult:
    fault, chance_of_fault = (
        ("", 0.0) if reading.faults is None else likeliest_fault(reading.faults)
    )
    if chance_of_fault >= REFUSE_FROM:
        return BScanResult(index, UNGRADABLE, fault)

    probabilities = dict(zip(model.classes, reading.probabilities.tolist(), strict=True))
    likeliest = max(probabilities, key=probabilities.__getitem__)
    wet, other = (0.0, 0.0) if reading.findings is None else reading.findings.tolist()
    if other >= OTHER_FROM:
        doubt: str | None = OTHER_DISEASE
    elif chance_of_fault >= DOUBT_FROM:
        doubt = "The picture is poor, or unlike the scans that the model learnt from."
    elif reading.strangeness > 1:
        doubt = "The retina is unlike those that the model learnt from."
    elif probabilities[likeliest] < (SURE_OF_NORMAL if likeliest == NORMAL else SURE_OF_DISEASE):
        doubt = close_call(probabilities)
    else:
        doubt = None

    evidence = Evidence(dict(zip(model.diseases, reading.heat, strict=True)), geometry)
    extent = float((reading.heat.max((0, 1)) >= WARM).mean())
    neovascular = (
        likeliest == AMD and model.calibration.knows_neovascular and wet >= NEOVASCULAR_FROM
    )
    verdict = UNCERTAIN if doubt else likeliest
    return BScanResult(index, verdict, doubt, probabilities, neovascular, evidence, extent)


def close_call(probabilities: Mapping[str, float]) -> str:
    first, second = sorted(probabilities, key=probabilities.__getitem__, reverse=True)[:2]
    return f"A close call between {spoken(first)} and {spoken(second)}."


def spoken(name: str) -> str:
    return name.upper() if len(name) <= 3 else name
