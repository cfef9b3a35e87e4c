"""Every example runs, and so does every snippet in the manual.

A page's Python and console snippets run in order, in one folder. Blocks marked sh install or build
the project, which CI does in its own steps.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nnclust
from support import skip_without_h5py

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if snippets(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name
)
def test_example(script, tmp_path):
    assert run(tmp_path, sys.executable, script)


@pages_with("python")
def test_python_snippets(page, tmp_path):
    code = "\n".join(snippets(page, "python"))
    if "import scanpy" in code:
        skip_without_h5py()
    (tmp_path / "page.py").write_text(code)
    shutil.copytree(ROOT / "tests" / "data", tmp_path / "tests" / "data")
    run(tmp_path, sys.executable, "page.py")


@pages_with("console")
def test_console_snippets(page, tmp_path):
    shutil.copytree(ROOT / "tests" / "data", tmp_path / "tests" / "data")
    for snippet in snippets(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", snippet, re.M):
            printed = run(tmp_path, "bash", "-ec", f"exec 2>&1; {command}")
            assert set(shown.splitlines()) <= set(printed.splitlines())


@pages_with("cpp")
def test_cpp_snippets(page, tmp_path):
    for snippet in snippets(page, "cpp"):
        (tmp_path / "main.cpp").write_text(snippet)
        run(tmp_path, "c++", "-std=c++17", "-pthread", f"-I{nnclust.get_include()}", "main.cpp")
        assert run(tmp_path, "./a.out")


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#: ]+)[)#]", page.read_text())
    ]
    assert links
    assert [(page, link) for page, link in links if not (page.parent / link).exists()] == []
