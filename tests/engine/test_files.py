import os
import subprocess
import sys

import pytest

from circwave.errors import CircWaveError
from circwave.files import check_target, save_bytes, unused_path, write_whole


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "a.pdf"
    save_bytes(path, b"old")
    with pytest.raises(CircWaveError, match=r"a\.pdf already exists"):
        save_bytes(path, b"new")
    assert unused_path(path).name == "a (2).pdf"
    save_bytes(path, b"new", replace=True)
    assert contents(tmp_path) == {"a.pdf": b"new"}


def test_a_fault_half_way_leaves_the_old_file_and_nothing_else(tmp_path):
    save_bytes(tmp_path / "a", b"old")
    with pytest.raises(CircWaveError, match="No space"):  # noqa: SIM117
        with write_whole(tmp_path / "a", replace=True) as file:
            file.write(b"half")
            raise OSError(28, "No space left on device")
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(CircWaveError, match="already exists"), write_whole(tmp_path / "a") as file:
        file.write(b"mine")
        (tmp_path / "a").write_bytes(b"theirs")
    assert contents(tmp_path) == {"a": b"theirs"}


@pytest.mark.parametrize(("name", "cause"), [("absent/a", "no folder"), (".", "is a folder")])
def test_an_impossible_target_names_the_cause(tmp_path, name, cause):
    with pytest.raises(CircWaveError, match=cause):
        save_bytes(tmp_path / name, b"", replace=True)


def test_a_read_only_folder_is_refused_before_the_work(tmp_path, monkeypatch):
    def refuse(*_, **__):  # permissions do not bind root, whom CI runs as
        raise PermissionError(13, "Permission denied")

    check_target(tmp_path / "a.csv")
    assert contents(tmp_path) == {}
    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(CircWaveError, match=r"a\.csv cannot be written: Permission denied"):
        check_target(tmp_path / "a.csv")


@pytest.mark.parametrize("alias", ["a.vol", "folder/../a.vol", "hard"])
def test_an_input_is_refused_under_any_name(tmp_path, alias):
    (tmp_path / "folder").mkdir()
    save_bytes(scan := tmp_path / "a.vol", b"scan")
    (tmp_path / "hard").hardlink_to(scan)
    with pytest.raises(CircWaveError, match="is an input"):
        check_target(tmp_path / alias, replace=True, inputs=[tmp_path / "absent", scan])


KILLED = """
import os, sys, pathlib, circwave.files as files
if sys.argv[2] == "named":
    files._nameless_in = lambda _: None
with files.write_whole(pathlib.Path(sys.argv[1])) as file:
    file.write(b"Lovelace")
    file.flush()
    os._exit(9)
"""


@pytest.mark.parametrize("draft", ["named", "nameless"])
def test_a_killed_program_hides_no_draft(tmp_path, draft):
    if draft == "nameless" and sys.platform != "linux":
        pytest.skip("only Linux has files without a name")
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a.pdf", draft])
    assert done.returncode == 9
    assert [name[:13] for name in contents(tmp_path)] == ["a (unfinished"] * (draft == "named")
