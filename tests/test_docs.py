import re
from pathlib import Path

import pytest

from circwave_gui.cli import COMMANDS, main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", ["python-api.md", "architecture.md", "thickness.md"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"))
    assert examples
    names = {}
    for example in examples:
        exec(compile(example, name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_the_manual_names_every_flag(command, capsys):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    flags = set(re.findall(r"--[a-z][a-z-]+[a-z]\b(?!-)", capsys.readouterr().out))
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [flag for flag in flags if flag not in manual] == []
