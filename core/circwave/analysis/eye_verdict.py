"""From the verdicts on a scan's B-scans to the verdict on the eye.

The eye is as sick as its sickest few neighbouring B-scans, so healthy ones outvote nothing.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from circwave.analysis.bscan_verdict import OTHER_DISEASE, close_call, spoken
from circwave.results import AMD, NORMAL, UNCERTAIN, UNGRADABLE, Analysis, BScanResult, ModelInfo
from circwave.scan import Pattern, Scan

SICK_RUN, DOUBTFUL_RUN = 0.85, 0.5  # mean chance of disease over neighbouring B-scans
CLEARLY_ABNORMAL = 0.9  # for one B-scan alone
# A second disease on this share of as many B-scans makes a close call. Dry AMD can wait and
# fluid cannot, so it gives way sooner.
RIVAL_SHARE, RIVAL_SHARE_OF_DRY_AMD = 0.6, 0.25
SPARSE = 25  # B-scans; up to this, a lesion may show on only one
DENSE = 64  # B-scans; in a denser raster one artefact spans two of them
SPECK_WIDTH, BSCANS_PER_SPECK = 0.1, 20
CENTRAL_SHARE = 1 / 6  # the central millimetre of a 6 mm raster
MOST_TELLING = 6
CANCELLED = "The analysis was cancelled before every B-scan was graded."

Run = Sequence[BScanResult]


def judge_eye(scan: Scan, results: Sequence[BScanResult | None], model: ModelInfo) -> Analysis:
    graded = [result for result in results if result and result.probabilities]
    blank = Analysis(model, UNCERTAIN, CANCELLED, None, False, tuple(results), ())
    if not graded:
        if None in results:
            return blank
        reasons = Counter(result.reason for result in results if result)
        return replace(blank, verdict=UNGRADABLE, reason=reasons.most_common(1)[0][0])
    if len(results) == 1 and not scan.missing:
        only = graded[0]
        return Analysis(
            model, only.verdict, only.reason, only.probabilities, only.neovascular, (only,), (0,)
        )

    runs = _runs(graded, 2 if len(results) <= DENSE else 3)
    sick_runs = [run for run in runs if _sickness(run) >= SICK_RUN]
    sick = {r.index: r for run in sick_runs for r in run if r.verdict not in (NORMAL, UNCERTAIN)}
    if len(sick) > 1 and 3 * len(graded) >= sum(result is not None for result in results):
        return _diseased(blank, list(sick.values()), graded)

    specks = _specks(results)
    runs = [run for run in runs if not specks.intersection(run)]
    worst_run = max(runs, key=_sickness, default=graded)
    ranked = sorted(graded, key=lambda result: -_sickness([result]))
    doubt, behind = _doubt(scan, results, [r for r in ranked if r not in specks], worst_run)
    central = sorted(graded, key=lambda result: abs(result.index - (len(results) - 1) / 2))
    return replace(
        blank,
        verdict=UNCERTAIN if doubt else NORMAL,
        reason=doubt,
        probabilities=_mean(behind or worst_run),
        neovascular=any(map(_is_wet, behind)),
        telling=_indices(behind or (central[0], *ranked[:2])),
    )


def _diseased(blank: Analysis, sick: Run, graded: Run) -> Analysis:
    (disease, count), *others = Counter(result.verdict for result in sick).most_common()
    dry = disease == AMD and not any(result.neovascular for result in sick)
    if others and others[0][1] >= (RIVAL_SHARE_OF_DRY_AMD if dry else RIVAL_SHARE) * count:
        ranked = sorted(sick, key=lambda result: -_weight(result, result.verdict))
        chances = _mean(sick)
        wet = any(result.neovascular for result in sick)
        return replace(
            blank, reason=close_call(chances), probabilities=chances, neovascular=wet,
            telling=_indices(ranked),
        )  # fmt: skip
    showing = [r for r in graded if r.verdict == disease or (disease == AMD and _is_wet(r))]
    wet_ones = [result for result in showing if result.neovascular]
    wet = bool(_runs(wet_ones, 1 if len(blank.bscans) <= SPARSE else 2))
    ranked = sorted(showing, key=lambda r: (wet and not r.neovascular, -_weight(r, disease)))
    chances = _mean([result for result in sick if result.verdict == disease])
    return replace(
        blank, verdict=disease, reason=None, probabilities=chances, neovascular=wet,
        telling=_indices(ranked),
    )  # fmt: skip


def _doubt(
    scan: Scan, results: Sequence[BScanResult | None], ranked: Run, worst_run: Run
) -> tuple[str | None, Run]:
    """Why an eye with no disease found cannot be called normal, and the B-scans behind that."""
    if strange := [result for result in ranked if result.reason == OTHER_DISEASE]:
        return OTHER_DISEASE, strange
    named = [result for result in ranked if result.verdict not in (NORMAL, UNCERTAIN)]
    clear = [result for result in ranked if _sickness([result]) >= CLEARLY_ABNORMAL]
    if clear := clear or (named if len(named) * SPARSE >= len(results) else []):
        disease = spoken(str(clear[0].likeliest_disease))
        why_unsure = clear[0].reason or "Too few other B-scans confirm it."
        return f"B-scan {clear[0].index + 1} looks like {disease}. {why_unsure}", clear
    if _sickness(worst_run) >= DOUBTFUL_RUN:
        return close_call(_mean(worst_run)), worst_run
    if None in results:
        return CANCELLED, ()
    central = _central(scan, results)
    if any(result is None or result.verdict == UNGRADABLE for result in central):
        return "The central B-scans are missing or could not be graded.", ()
    if 3 * len(ranked) < 2 * (len(results) + len(scan.missing)):
        return "Too many B-scans are missing or could not be graded.", ()
    unsure = [result for result in central if result and result.verdict != NORMAL]
    if 2 * len(unsure) >= len(central) or any(result.verdict != UNCERTAIN for result in unsure):
        return "The central B-scans are not clearly normal.", unsure
    return None, ()


def _specks(results: Sequence[BScanResult | None]) -> set[BScanResult]:
    """Small findings away from the centre of a dense raster, between normal B-scans.

    Fluid would show next door too; a vessel or a fold does not. Many of them count again.
    """
    count = len(results)
    normal = [result is not None and result.verdict == NORMAL for result in results]
    specks = {
        result
        for place, result in enumerate(results)
        if result
        and result.verdict not in (NORMAL, UNGRADABLE)
        and result.extent < SPECK_WIDTH
        and not result.neovascular
        and abs(place - (count - 1) / 2) > count / 6
        and all(normal[beside] for beside in (place - 1, place + 1) if 0 <= beside < count)
    }
    return specks if count > SPARSE and len(specks) * BSCANS_PER_SPECK <= count else set()


def _central(scan: Scan, results: Sequence[BScanResult | None]) -> list[BScanResult | None]:
    """With None for a missing one. Every line of a star passes through the centre."""
    if scan.pattern == Pattern.RADIAL:
        return [result for result in results if result and result.probabilities]
    series = list(results)
    for place in sorted(scan.missing):
        series.insert(place, None)
    middle, reach = (len(series) - 1) / 2, max(CENTRAL_SHARE * len(series) / 2, 0.5)
    return [result for place, result in enumerate(series) if abs(place - middle) <= reach]


def _runs(results: Run, length: int) -> list[Run]:
    runs = [results[start : start + length] for start in range(len(results) - length + 1)]
    return [run for run in runs if run[-1].index - run[0].index == length - 1]


def _sickness(run: Run) -> float:
    return sum(1 - (result.probabilities or {}).get(NORMAL, 0) for result in run) / len(run)


def _is_wet(result: BScanResult) -> bool:
    """The worst lesions are the least familiar, so a clearly abnormal uncertain B-scan counts."""
    return result.neovascular and (result.verdict == AMD or _sickness([result]) >= CLEARLY_ABNORMAL)


def _weight(result: BScanResult, disease: str) -> float:
    """Probabilities saturate, so among sure B-scans the one with most evidence tells most."""
    chance = (result.probabilities or {})[disease]
    if result.evidence is None:
        return chance
    return min(chance, 0.97) + float(result.evidence.flattened[disease].mean()) / 2550


def _mean(run: Run) -> Mapping[str, float]:
    tables = [result.probabilities or {} for result in run]
    return {name: sum(table[name] for table in tables) / len(tables) for name in tables[0]}


def _indices(results: Run) -> tuple[int, ...]:
    return tuple(dict.fromkeys(result.index for result in results))[:MOST_TELLING]
