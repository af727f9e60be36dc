import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from circwave.analysis import Analyser
from circwave.errors import Cancelled
from circwave.measurement import Adjustments, measure
from circwave.phantom import make_volume
from circwave.pipeline import Pipeline
from circwave.pipeline.sharing import SharedAnalyses
from circwave.preprocessing import retina
from circwave.records.figures import METHOD
from circwave.scan import Scan
from tests.engine.scripted import ScriptedAnalyser, pixels


@pytest.fixture
def pipeline():
    return Pipeline(ScriptedAnalyser(), SharedAnalyses())


def test_a_result_is_frozen_and_names_what_made_it(pipeline):
    result = pipeline.run(Scan(pixels("dme")))
    assert (result.model.name, result.method, result.version) == ("scripted", METHOD, 3)
    with pytest.raises(FrozenInstanceError):
        result.method = "another"


def test_callers_share_one_analysis_and_one_who_cancels_stops_no_other(pipeline):
    scan, waiting = Scan(pixels("dme")), threading.Event()
    pipeline.analyser.gate.clear()
    with ThreadPoolExecutor(1) as pool:
        patient = pool.submit(pipeline.run, scan, cancelled=lambda: bool(waiting.set()))
        waiting.wait()
        try:
            with pytest.raises(Cancelled):
                pipeline.run(scan, cancelled=lambda: True)
        finally:
            pipeline.analyser.gate.set()
    assert patient.result().analysis is pipeline.run(replace(scan)).analysis
    assert len(pipeline.analyser.seen) == 1


def test_one_scans_error_is_not_anothers(pipeline):
    odd = pixels()
    odd[0, 0, 0] = 255  # names no script
    first, failed, last = pipeline.run_all([Scan(pixels("amd")), Scan(odd), Scan(pixels("dme"))])
    assert isinstance(failed, IndexError)
    assert (first.analysis.verdict, last.analysis.verdict) == ("amd", "dme")


def test_the_retina_is_found_once_and_traced_as_if_found_anew(monkeypatch):
    pipeline, scan = (
        Pipeline(Analyser(device="cpu"), SharedAnalyses()),
        make_volume("dme", bscans=5).scan,
    )
    searches, search = [], retina.trace_retina
    monkeypatch.setattr(retina, "trace_retina", lambda sums: searches.append(1) or search(sums))
    result = pipeline.run(scan, always_trace=True)
    stages = pipeline.explain(scan, 2).stages
    moved = pipeline.run(scan, Adjustments(centre=(9, 9)), earlier=result).measurement
    assert len(searches) == len(scan)
    assert moved.traced is result.measurement.traced and moved.grid_place == "placed by hand"

    forgotten = tuple(replace(bscan, retina=None) for bscan in result.analysis.bscans)
    anew = measure(scan, analysis=replace(result.analysis, bscans=forgotten))
    assert len(searches) == 2 * len(scan)
    np.testing.assert_array_equal(anew.layers.thickness, result.measurement.layers.thickness)
    for shown, alone in zip(stages, pipeline.analyser.explain(scan, 2).stages, strict=True):
        np.testing.assert_array_equal(shown.pixels, alone.pixels)
    assert all(np.ndim(part) < 2 for part in vars(result.analysis.bscans[0].retina).values())
