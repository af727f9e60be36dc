"""From the verdicts on a scan's B-scans to the verdict on the eye.

The eye is as sick as its sickest few neighbouring B-scans, so healthy ones outvote nothing.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from circwave.analysis.bscan_verdict import OTHER_DISEASE, close_call, spoken
from circwave.analysis.eye_findings import SPARSE, confirmed, findings_of
from circwave.findings import FINDINGS, HOLE, MEMBRANE, OCCLUSION, OTHER_DISEASES
from circwave.results import (
    AMD,
    DME,
    NORMAL,
    OTHER,
    UNCERTAIN,
    UNGRADABLE,
    Analysis,
    BScanResult,
    ModelInfo,
)
from circwave.scan import Pattern, Scan

SICK_RUN, DOUBTFUL_RUN = 0.85, 0.5  # mean chance of disease over neighbouring B-scans
CLEARLY_ABNORMAL = 0.9  # for one B-scan alone
# A second disease on this share of as many B-scans makes a close call. Dry AMD can wait and
# fluid cannot, so it gives way sooner.
RIVAL_SHARE, RIVAL_SHARE_OF_DRY_AMD = 0.6, 0.25
# On how many B-scans, against others, a disease must show to be the main one.
OCCLUSION_SHARE, DME_SHARE_OF_MEMBRANE = 0.25, 0.5
HOLE_SHARE_OF_AMD, HOLE_SHARE_OF_DME = 0.25, 0.15
DENSE = 64  # B-scans; in a denser raster one artefact spans two of them
SPECK_WIDTH, BSCANS_PER_SPECK = 0.1, 20  # the most that vessels and folds account for
CENTRAL_SHARE = 1 / 6  # the central millimetre of a 6 mm raster
MOST_TELLING = 6
SATURATED = 0.97  # above this, one chance says no more than another
CANCELLED = "The analysis was cancelled before every B-scan was graded."

Run = Sequence[BScanResult]


def judge_eye(scan: Scan, results: Sequence[BScanResult | None], model: ModelInfo) -> Analysis:
    results = confirmed(results)
    graded = [result for result in results if result and result.probabilities]
    blank = Analysis(model, UNCERTAIN, CANCELLED, None, findings_of(results), tuple(results), ())
    if not graded:
        if None in results:
            return blank
        reasons = Counter(result.reason for result in results if result)
        return replace(blank, verdict=UNGRADABLE, reason=reasons.most_common(1)[0][0])
    if len(results) == 1 and not scan.missing:
        return _concluded(blank, graded[0].verdict, graded[0].reason, graded, graded)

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
    if not doubt:  # what specks there are stay marked by their verdict, but are no findings
        blank = replace(blank, findings=(), bscans=tuple(r and r.with_only(()) for r in results))
    verdict = UNCERTAIN if doubt else NORMAL
    return _concluded(
        blank, verdict, doubt, behind or worst_run, behind or (central[0], *ranked[:2])
    )


def _concluded(
    blank: Analysis, verdict: str, reason: str | None, behind: Run, telling: Run
) -> Analysis:
    return replace(
        blank,
        verdict=verdict,
        reason=reason,
        probabilities=_mean([result.probabilities or {} for result in behind]),
        other_chances=_mean([result.other_chances for result in behind]),
        telling=tuple(dict.fromkeys(result.index for result in telling))[:MOST_TELLING],
    )


def _diseased(blank: Analysis, sick: Run, graded: Run) -> Analysis:
    counts = Counter(result.label for result in sick)
    disease = _main_disease(counts, len(blank.bscans))
    dry = disease == AMD and not any(result.neovascular for result in sick)
    rival = max(
        (n for name, n in counts.items() if name not in (disease, *OTHER_DISEASES)), default=0
    )
    share = RIVAL_SHARE_OF_DRY_AMD if dry else RIVAL_SHARE
    if disease not in OTHER_DISEASES and rival >= share * counts[disease]:
        usual = [result for result in sick if result.verdict != OTHER]
        ranked = sorted(usual, key=lambda result: -_weight(result, result.label))
        reason = close_call(_mean([result.chances for result in usual]))
        return _concluded(blank, UNCERTAIN, reason, usual, ranked)
    showing = [r for r in graded if r.label == disease or (disease == AMD and _is_wet(r))]
    ranked = sorted(showing, key=lambda r: (not r.neovascular, -_weight(r, disease)))
    behind = [result for result in sick if result.label == disease]
    return _concluded(blank, behind[0].verdict, None, behind, ranked)


def _main_disease(counts: Counter[str], bscans: int) -> str:
    """The commonest on the sick B-scans, but for the diseases whose reach misleads.

    A hole is narrow, and the cysts round it look like DME on more B-scans than it has. A membrane
    is wide, and lies over many a retina with another disease.
    """
    least = 1 if bscans <= SPARSE else 2
    if counts[OCCLUSION] >= max(2, OCCLUSION_SHARE * counts.total()):
        return OCCLUSION
    if counts[HOLE] >= max(least, HOLE_SHARE_OF_AMD * counts[AMD], HOLE_SHARE_OF_DME * counts[DME]):
        return HOLE
    usual = Counter({name: n for name, n in counts.items() if name not in OTHER_DISEASES})
    for name, count in usual.most_common(1):
        if count >= (2 if name == AMD else DME_SHARE_OF_MEMBRANE * counts[MEMBRANE]):
            return name
    return counts.most_common(1)[0][0]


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
        return close_call(_mean([result.chances for result in worst_run])), worst_run
    if found := [result for result in ranked if set(result.findings) - result.faint]:
        finding = next(name for name in found[0].findings if name not in found[0].faint)
        return f"B-scan {found[0].index + 1} shows {FINDINGS[finding].wording}.", found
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
        and not set(result.findings) - result.faint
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
    return sum(1 - result.chances.get(NORMAL, 0) for result in run) / len(run)


def _is_wet(result: BScanResult) -> bool:
    """The worst lesions are the least familiar, so a clearly abnormal uncertain B-scan counts."""
    return result.neovascular and (result.verdict == AMD or _sickness([result]) >= CLEARLY_ABNORMAL)


def _weight(result: BScanResult, disease: str) -> float:
    """Probabilities saturate, so among sure B-scans the one with most evidence tells most."""
    return min(result.chances[disease], SATURATED) + result.extent / 100


def _mean(tables: Sequence[Mapping[str, float]]) -> Mapping[str, float]:
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: sum(table.get(name, 0) for table in tables) / len(tables) for name in names}
