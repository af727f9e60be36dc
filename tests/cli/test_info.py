import argparse
import json
import sys
from subprocess import PIPE, Popen

import pytest

from circwave.errors import CircWaveError
from circwave_gui.cli import batch, main
from tests.engine.readers import exports


@pytest.fixture
def info(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main(["info", "--json", *words])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_a_line_of_json_names_the_source_as_given(info, tmp_path):
    exports.heyex(tmp_path / "export", exports.noise(), eye="L")
    status, (line,) = info("./export/")
    expected = {
        "source": "./export/",
        "series": 0,
        "shape": [3, 24, 32],
        "eye": "OS",
        "spacing_um": {"axial": 3.9, "lateral": 11.7, "between": 250},
        "patient": {"name": "Müller, Zoë", "id": "P-1"},
    }
    assert (status, {key: line[key] for key in expected}) == (0, expected)


def test_each_picture_named_is_a_scan_and_a_bad_one_stops_nothing(info, tmp_path):
    exports.pictures(tmp_path, exports.noise())
    (tmp_path / "2.png").write_bytes(b"")
    status, lines = info("1.png", "2.png", "absent", "3.png")
    assert status == 1
    assert [line["source"] for line in lines] == ["1.png", "2.png", "absent", "3.png"]
    assert ["error" in line for line in lines] == [False, True, True, False]
    assert lines[1]["error"] == "2.png: the file is empty."


def test_grouping_can_be_overruled_either_way(info, tmp_path):
    exports.pictures(tmp_path / "counted", exports.noise(70))
    exports.pictures(tmp_path / "heap", exports.noise(), numbers="abc")
    sources = [line["source"].replace("\\", "/") for line in info("--separate", "counted")[1]]
    assert sources == [f"counted/{number}.png" for number in range(1, 71)]
    assert [line["shape"][0] for line in info("--volume", "heap")[1]] == [3]


def test_eye_and_spacing_by_hand_never_overrule_a_file(info, tmp_path):
    exports.pictures(tmp_path / "bare", exports.noise())
    exports.vol(tmp_path / "right.vol", exports.noise())
    status, (bare, right) = info("bare", "right.vol", "--eye", "os", "--axial-um", "3.9")
    assert (bare["eye"], bare["entered_by_hand"]) == ("OS", ["eye", "spacing"])
    assert bare["spacing_um"] == {"axial": 3.9, "lateral": None, "between": None}
    assert (status, right["error"]) == (1, "right.vol: the file says OD, but OS was entered.")


def test_text_tells_what_is_unknown_and_what_is_missing(tmp_path, capsys):
    exports.pictures(tmp_path, exports.noise(), numbers=[1, 2, 4])
    assert main(["info", str(tmp_path), "absent.png"]) == 1
    output = capsys.readouterr()
    assert "Eye      unknown" in output.out
    assert "Note: 1 B-scan is missing" in output.out
    assert output.err == "circwave: absent.png: there is no such file or folder.\n"


def test_a_command_sees_pictures_in_groups_and_may_fail_one(tmp_path):
    exports.pictures(tmp_path, exports.noise(batch.GROUP_BSCANS + 2))
    parser = argparse.ArgumentParser()
    batch.add_arguments(parser)
    sizes, records = [], []

    def process(item, _):
        if item.scan.source.name == "2.png":
            raise CircWaveError("no")
        return {"verdict": "normal"}

    status = batch.run(
        parser.parse_args([str(tmp_path), "--separate", "--json"]),
        process,
        str,
        results=lambda scans, cancelled: sizes.append(len(scans)) or iter(scans),
        on_record=records.append,
    )
    assert (status, sorted(sizes)) == (1, [2, batch.GROUP_BSCANS])
    assert [record.get("verdict") for record in records[:3]] == ["normal", None, "normal"]


def run_on_pictures(folder, count, process, results):
    exports.pictures(folder, exports.noise(count))
    parser = argparse.ArgumentParser()
    batch.add_arguments(parser)
    batch.run(parser.parse_args([str(folder), "--separate"]), process, None, results=results)


def test_each_scan_meets_its_own_result_in_the_order_listed(tmp_path):
    seen, count = [], 5 * batch.GROUP_BSCANS + 3

    def process(item, outcome):
        seen.append((item.series.source.name, outcome))
        return {}

    run_on_pictures(tmp_path, count, process, lambda scans, **_: (s.source.name for s in scans))
    assert seen == [(f"{number + 1}.png",) * 2 for number in range(count)]


def test_an_interrupted_command_cancels_the_work_that_went_ahead(tmp_path):
    asked = []

    def process(*_):
        assert not asked[0]()
        raise KeyboardInterrupt

    def results(scans, cancelled):
        asked.append(cancelled)
        return iter(scans)

    with pytest.raises(KeyboardInterrupt):
        run_on_pictures(tmp_path, 2 * batch.GROUP_BSCANS, process, results)
    assert asked[0]()


def test_a_reader_that_stops_listening_gets_no_traceback(tmp_path):
    command = [sys.executable, "-m", "circwave_gui", "info"]
    folder = exports.pictures(tmp_path, exports.noise())
    with Popen([*command, folder], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 1
