import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from nnclust import _core

SIMD_PATHS = ["baseline", "avx2", "avx512"][: _core.simd_path_count()]


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, help="run only this many cases of each test")


def pytest_collection_modifyitems(config, items):
    """Cases are drawn by a hash, since the first of each test would all be alike."""
    cases = defaultdict(list)
    for item in sorted(items, key=lambda item: zlib.crc32(item.nodeid.encode())):
        cases[item.nodeid.partition("[")[0]].append(item)
    kept = {item for drawn in cases.values() for item in drawn[: config.getoption("cases")]}
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


@pytest.fixture(params=SIMD_PATHS)
def simd(request):
    """Runs a test on each instruction set that this processor has."""
    _core.limit_simd(request.param)
    yield request.param
    _core.limit_simd(SIMD_PATHS[-1])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data_folder():
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def spiral_table(data_folder):
    return np.genfromtxt(data_folder / "spirals.csv", delimiter=",", names=True)


@pytest.fixture
def spirals(spiral_table):
    return np.column_stack([spiral_table["x"], spiral_table["y"]])
