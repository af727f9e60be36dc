import ast
import re
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def licences(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return import_module("licences")


def test_the_dependencies_are_what_the_source_imports():
    imported = set()
    for file in [*(ROOT / "core").rglob("*.py"), *(ROOT / "circwave_gui").rglob("*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, "circwave", "circwave_gui"}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["dask"]
    providers = packages_distributions()
    assert {plain(providers[module][0]) for module in imported} == set(map(plain, declared))


def plain(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


@pytest.mark.parametrize(
    ("licence", "refused"),
    [
        ("GPL-3.0-only", True),
        ("AGPL-3.0-or-later", True),
        ("MIT AND GPL-2.0-only", True),
        ("GNU General Public License v3 (GPLv3)", True),
        ("GNU Lesser General Public License v3 (LGPLv3)", False),
        ("LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
        ("BSD-3-Clause", False),
    ],
)
def test_the_build_refuses_gpl_packages(licences, licence, refused):
    assert licences.is_gpl(licence) is refused


def test_the_build_refuses_gpl_libraries_inside_wheels(licences, tmp_path):
    bad = ["libreadline.so.8", "libx264.164.dylib", "Qt6VirtualKeyboard.dll", "libavutil-a.so.61"]
    good = ["libQt6Widgets.so.6", "QtCore", "libavutil-b.so.61", "libopenjp2.so"]
    for name in bad + good:
        (tmp_path / name).write_bytes(b"--enable-gpl" if name == bad[-1] else b"--enable-shared")
    assert licences.gpl_libraries(tmp_path / name for name in bad + good) == bad
