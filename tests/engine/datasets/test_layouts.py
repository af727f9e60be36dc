import pytest
from PIL import Image

from circwave.datasets import parse_merges, read_labelled
from circwave.errors import CircWaveError


def facts(data):
    return sorted((e.label, e.patient or "") for e in data.examples)


@pytest.mark.parametrize(
    ("name", "label", "patient"),
    [
        ("AMD/AMD (3)/Image 1.TIFF", "amd", "AMD (3)"),
        ("DME/17/OD/001.png", "dme", "17"),
        ("CNV/CNV-1234-5.jpeg", "amd", "1234"),
        ("train/DRUSEN/DRUSEN-99-1.jpeg", "amd", "99"),
        ("NO/no_1047099_1.jpg", "normal", "1047099"),
        ("ERM/erm_12_1.jpg", "membrane", "12"),
        ("NORMAL15/TIFFs/8bitTIFFs/01.tif", "normal", "NORMAL15"),
        ("Non-Diabetic/p1/a.png", "non-diabetic", "p1"),
        ("site A/DME/p2/a.png", "dme", "p2"),
        ("DME-55-2.jpeg", "dme", "55"),
        ("AMD/AMD_107.jpeg", "amd", ""),
        ("AMD/Image_2021_3.png", "amd", ""),
        ("AMD/OD/1.png", "amd", ""),
    ],
)
def test_class_and_patient_come_from_the_layout(lay_out, name, label, patient):
    assert facts(read_labelled([lay_out(name)])) == [(label, patient)]


def test_class_folders_may_be_given_one_by_one(lay_out):
    root = lay_out("NORMAL/a/1.png", "non-diabetic/b/1.png")
    data = read_labelled([root / "NORMAL", root / "non-diabetic", root])
    assert facts(data) == [("non-diabetic", "b"), ("normal", "a")]
    assert data.classes == ("normal", "non-diabetic")


def test_merging_can_be_overruled(lay_out):
    root = lay_out("CNV/CNV-1-1.jpeg", "DRUSEN/DRUSEN-2-1.jpeg")
    data = read_labelled([root], merges=parse_merges(["Drusen=drusen"]))
    assert [(e.label, e.folder_label) for e in data.examples] == [
        ("amd", "cnv"),
        ("drusen", "drusen"),
    ]


def test_what_is_left_out_is_named_but_outlines_are_passed_over(lay_out):
    root = lay_out("DME/DME-1-1.jpeg", "stray.png")
    (root / "DME/DME-1-1.txt").write_text("0 0.1 0.2 0.3 0.4")
    (root / "DME/DME-2-1.jpeg").write_bytes(b"")
    data = read_labelled([root])
    assert len(data.examples) == 1
    assert len(data.skipped) == 2
    assert "stray.png" in data.skipped[0]
    assert "DME-2-1.jpeg" in data.skipped[1]


def test_a_volume_gives_each_bscan_the_eyes_label(lay_out):
    root = lay_out("DME/p/eye.tif")
    pages = [Image.new("L", (64, 64), grey) for grey in (10, 20, 30)]
    pages[0].save(root / "DME/p/eye.tif", save_all=True, append_images=pages[1:])
    examples = read_labelled([root]).examples
    assert [(e.index, e.pixels()[0, 0], e.whole_eye) for e in examples] == [
        (0, 10, True),
        (1, 20, True),
        (2, 30, True),
    ]
    (root / "t.csv").write_text("path,label,patient,B-scan\nDME/p/eye.tif,dme,p,2\n")
    (one,) = read_labelled([root / "t.csv"]).examples
    assert (one.pixels()[0, 0], one.whole_eye) == (30, False)


@pytest.mark.parametrize(
    "text",
    [
        "path,label,patient\nScans/ä.png,amd\u200b,7\nScans/b.png,normal\0,\n",
        "\ufeffPatient ID;LABEL;Path\r\n7;CNV;Scans\\ä.png\r\n;;\r\n\r\nn/a; Normal ;scans/B.PNG",
        'sep=;\nMy study\n\n"File";"Class";"Patient";\n"Scans/ä.png";AMD;7;\nScans/b.png;NORMAL',
        "path\tlabel\tpatient\nScans/a\u0308.png\tamd\t7\nScans/b.png\tnormal\t\nScans/b.png\tnormal",
    ],
)
def test_a_table_reads_the_same_however_a_spreadsheet_saved_it(lay_out, text):
    table = lay_out("Scans/ä.png", "Scans/b.png") / "labels.csv"
    table.write_bytes(text.encode())
    assert facts(read_labelled([table])) == [("amd", "7"), ("normal", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.png,amd,1\n", "no header row"),
        (b"path,label\n\nnone.png,amd\n", "line 3: there is no file"),
        (b"path,label\na.png,\n", "line 2: the label is missing"),
        (b"path,label\na.png,amd,wet\n", "line 2: more cells"),
        (b"path,label\na.png,amd\na.png,dme\n", "listed twice"),
        (b"path,class,diagnosis\na.png,amd,dme\n", "'class' or 'diagnosis'"),
        (b"path,label,bscan\na.png,amd,4\n", "no B-scan 4"),
        (b"path,label\na.png,uncertain\n", "not a class"),
        (b"path,label,patient\na.png,amd,M\xfcller\n", "CSV UTF-8"),
        (b"path,label\n", "No labelled scans"),
    ],
)
def test_a_faulty_table_names_the_cause(lay_out, content, message):
    table = lay_out("a.png") / "labels.csv"
    table.write_bytes(content)
    with pytest.raises(CircWaveError, match=message):
        read_labelled([table])


def test_numbered_pictures_are_one_eye_on_request_but_only_in_a_patients_folder(lay_out):
    root = lay_out(*(f"{folder}/{n}.png" for folder in ("DME/p", "NORMAL") for n in (1, 2, 3)))
    stacked = read_labelled([root], stack_pictures=True).examples
    assert sorted((e.label, e.index, e.whole_eye) for e in stacked) == [
        *(("dme", index, True) for index in range(3)),
        *[("normal", 0, False)] * 3,
    ]
    assert not any(e.whole_eye for e in read_labelled([root]).examples)
