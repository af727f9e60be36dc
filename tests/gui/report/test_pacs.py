"""Against Orthanc, started here. It refuses every caller but this machine."""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest
from PIL import Image
from pydicom import dcmread
from pydicom.uid import EncapsulatedPDFStorage
from pynetdicom import AE, evt
from PySide6.QtTest import QTest

from circwave.errors import CircWaveError
from circwave.export import pacs
from circwave.readers import read_scan
from circwave_gui.base.settings import settings
from circwave_gui.report.archive import ArchiveDialog, PatientDialog, saved_archive
from circwave_gui.report.dialog import ReportDialog
from circwave_gui.report.exporter import Options
from circwave_gui.report.subject import Subject
from tests.engine.readers.dicom_exports import instance
from tests.engine.scripted import export, pixels
from tests.gui.desk import Desk, click, on_top, program

LOOPBACK = "127.0.0.1"


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


class Orthanc:
    def __init__(self):
        self.web, self.port = free_port(), free_port()

    def ask(self, path, data=None):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{LOOPBACK}:{self.web}/{path}", data, timeout=10) as answer:
            return json.load(answer)

    def studies_of(self, patient_id):
        query = {"Level": "Study", "Query": {"PatientID": patient_id}, "Expand": True}
        return self.ask("tools/find", json.dumps(query).encode())

    def modalities(self, study):
        series = self.ask(f"studies/{study['ID']}/series")
        return {one["MainDicomTags"]["Modality"]: len(one["Instances"]) for one in series}


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("orthanc"), Orthanc()
    configuration = {
        "StorageDirectory": str(folder),
        "HttpPort": server.web,
        "RemoteAccessAllowed": False,
        "DicomPort": server.port,
        "DicomAet": "ARCHIVE",
        "DicomCheckCalledAet": True,
        "DicomAlwaysAllowEcho": False,
        "DicomAlwaysAllowStore": False,
        "DicomCheckModalityHost": True,
        "DicomModalities": {"viewer": ["CIRCWAVE", LOOPBACK, server.port]},
    }
    (folder / "orthanc.json").write_text(json.dumps(configuration))
    command = [program("Orthanc"), folder / "orthanc.json"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(OSError):
                    server.ask("system")
                    break
                assert process.poll() is None, "Orthanc did not start"
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


def set_up(desk, port, title="ARCHIVE"):
    dialog = on_top(ArchiveDialog)
    QTest.keyClicks(dialog.host, LOOPBACK)
    QTest.keyClicks(dialog.title, title)
    dialog.port.setValue(port)
    click(dialog.test_button)
    desk.settle()
    answer = dialog.status.text()
    click(dialog.action)
    return answer


def test_a_report_is_filed_under_the_source_study_and_only_when_asked(qtbot, tmp_path, orthanc):
    path = export(tmp_path, "A", "dme", PatientName="Müller^Zoë", SpecificCharacterSet="ISO_IR 100")
    orthanc.ask("instances", path.read_bytes())
    desk = Desk(qtbot)
    desk.add(path)
    assert saved_archive() is None
    dialog = desk.reports.export()
    click(dialog.send_button)
    assert set_up(desk, orthanc.port) == "The PACS answers."
    desk.settle()
    assert orthanc.modalities(orthanc.studies_of("A")[0]) == {"OPT": 1}
    click(dialog.send_button)
    desk.settle()
    (study,) = orthanc.studies_of("A")
    assert study["MainDicomTags"]["StudyInstanceUID"] == dcmread(path).StudyInstanceUID
    assert orthanc.modalities(study) == {"OPT": 1, "DOC": 1, "OT": 3} and not desk.errors


def test_a_picture_goes_only_once_its_patient_is_confirmed(qtbot, tmp_path, orthanc):
    Image.fromarray(pixels("amd")[0]).save(tmp_path / "scan.png")
    desk = Desk(qtbot)
    desk.add(tmp_path / "scan.png")
    desk.reports.set_up_pacs()
    set_up(desk, orthanc.port)
    before = orthanc.ask("instances")
    dialog = desk.reports.export()
    click(dialog.send_button)
    on_top(PatientDialog).reject()
    click(dialog.send_button)
    confirming = on_top(PatientDialog)
    click(confirming.action)
    desk.settle()
    assert "name and ID" in confirming.status.text() and orthanc.ask("instances") == before
    confirming.name.setText("رضایی, محمد")
    QTest.keyClicks(confirming.patient_id, "B-7")
    click(confirming.action)
    desk.settle()
    (study,) = orthanc.studies_of("B-7")
    assert study["PatientMainDicomTags"]["PatientName"] == "رضایی^محمد"
    assert orthanc.modalities(study) == {"DOC": 1, "OT": 1}


def test_a_wrong_title_is_explained_and_nothing_is_called_sent(qtbot, tmp_path, orthanc):
    desk = Desk(qtbot)
    desk.add(export(tmp_path, "C"))
    desk.reports.export()
    click(on_top(ReportDialog).send_button)
    assert "AE titles" in set_up(desk, orthanc.port, "OTHER")
    click(on_top(ReportDialog).send_button)
    desk.settle()
    assert "No report went out" in desk.errors[0] and not orthanc.studies_of("C")


def test_an_archive_that_is_full_or_silent_is_an_error():
    document = instance(EncapsulatedPDFStorage, pixels())
    entity = AE("FULL")
    entity.add_supported_context(EncapsulatedPDFStorage)
    handlers = [(evt.EVT_C_STORE, lambda event: 0xA700)]
    server = entity.start_server((LOOPBACK, 0), block=False, evt_handlers=handlers)
    archive = pacs.Archive(LOOPBACK, server.server_address[1], "FULL")
    try:
        with pytest.raises(CircWaveError, match="A700"):
            pacs.send(archive, [document])
        with pytest.raises(CircWaveError, match="does not accept Verification"):
            pacs.echo(archive)
    finally:
        server.shutdown()
    with pytest.raises(CircWaveError, match="did not answer"):
        pacs.send(archive, [document])


@pytest.mark.parametrize(
    ("status", "words"), [(0xB000, "changed"), (0xB006, "discarded"), (0xB007, "does not match")]
)
def test_a_warning_is_told_with_whose_report_it_was(qtbot, tmp_path, status, words):
    entity = AE("FUSSY")
    entity.add_supported_context(EncapsulatedPDFStorage)
    answers = iter([status, 0])
    handlers = [(evt.EVT_C_STORE, lambda event: next(answers))]
    server = entity.start_server((LOOPBACK, 0), block=False, evt_handlers=handlers)
    desk, subjects = Desk(qtbot), [Subject(read_scan(export(tmp_path, name))) for name in "AB"]
    try:
        archive = pacs.Archive(LOOPBACK, server.server_address[1], "FUSSY")
        desk.reports.send(subjects, archive, Options())
        desk.settle()
    finally:
        server.shutdown()
    (told,) = desk.errors
    assert all(part in told for part in ("Patient, A", words, f"{status:04X}", "2 of 2"))
    assert "Patient, B" not in told


@pytest.mark.parametrize("port", [None, "many", "99999999999", ["1", "2"]], ids=str)
def test_an_incomplete_address_is_offered_for_completing(qtbot, tmp_path, port):
    settings().setValue("pacs/host", LOOPBACK)
    if port:
        settings().setValue("pacs/title", "ARCHIVE")
        settings().setValue("pacs/port", port)
    desk = Desk(qtbot)
    desk.add(export(tmp_path, "A"))
    click(desk.reports.export().send_button)
    dialog = on_top(ArchiveDialog)
    assert (dialog.host.text(), dialog.port.value(), saved_archive()) == (LOOPBACK, 104, None)
    dialog.reject()
    on_top(ReportDialog).reject()
