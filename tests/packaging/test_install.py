"""The sdist builds a wheel that works alone, and whose headers build a C++ project."""

import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An interpreter that has only the wheel and what it requires."""
    folder = tmp_path_factory.mktemp("install")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    venv.create(folder / "venv", with_pip=True)
    interpreter = shutil.which("python", path=folder / "venv" / "bin")
    run(interpreter, "-m", "pip", "install", *folder.glob("*.whl"))
    return interpreter


def test_the_wheel_works_without_extras(python, tmp_path):
    code = "import nnclust; print(nnclust.chameleon([[0], [1], [2], [8], [9], [10]], 2, k=2))"
    assert run(python, "-c", code) == "[0 0 0 1 1 1]"
    (tmp_path / "a.csv").write_text("x\n1.5\n2\n")
    command = [Path(python).with_name("nnclust"), "jp", tmp_path / "a.csv"]
    assert run(*command).split() == ["cluster", "0", "0"]
    failed = subprocess.run(
        [*command, "-o", tmp_path / "a.xlsx"], capture_output=True, text=True, check=False
    )
    assert "nnclust[cli]" in failed.stderr


def test_the_wheel_carries_the_library(python, tmp_path):
    include = Path(run(python, "-c", "import nnclust; print(nnclust.get_include())"))
    assert "Software License Agreement (BSD License)" in (include / "nanoflann.hpp").read_text()
    cmake_dir = run(python, "-c", "import nnclust; print(nnclust.get_cmake_dir())")
    shutil.copytree(ROOT / "examples" / "cpp", tmp_path / "project")
    run("cmake", "-S", "project", "-B", "build", f"-Dnnclust_DIR={cmake_dir}", cwd=tmp_path)
    run("cmake", "--build", "build", "--target", "rings", cwd=tmp_path)
    assert run(tmp_path / "build" / "rings") == "2 clusters"


@pytest.mark.parametrize(
    ("change", "is_required"),
    [
        ({}, True),
        ({"python_version": "3.15"}, True),
        ({"sys_platform": "darwin", "platform_machine": "arm64"}, True),
        ({"platform_machine": "aarch64"}, False),
        ({"sys_platform": "win32", "platform_machine": "AMD64"}, False),
        ({"implementation_name": "pypy"}, False),
    ],
)
def test_pymetis_is_required_where_it_is_known_to_install(change, is_required):
    machine = {"sys_platform": "linux", "platform_machine": "x86_64", "extra": ""}
    python = {"implementation_name": "cpython", "python_version": "3.14"}
    markers = [
        r.marker for r in map(Requirement, metadata.requires("nnclust")) if r.name == "pymetis"
    ]
    assert any(marker.evaluate(machine | python | change) for marker in markers) == is_required
