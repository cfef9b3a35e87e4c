"""Includes run one way: distributed, cluster, graph, neighbors, index, spaces, core."""

import re
from pathlib import Path

LIBRARY = Path(__file__).parents[2] / "cpp" / "include" / "nnclust"
LAYERS = ["core", "spaces", "index", "neighbors", "graph", "cluster", "distributed"]


def includes():
    for path in LIBRARY.glob("*/**/*.*"):
        for target in re.findall(
            r'^#(?:include <|define NNCLUST_KERNEL ")(.*)[>"]', path.read_text(), re.M
        ):
            yield path.relative_to(LIBRARY), Path(target)


def test_no_header_includes_a_higher_layer():
    ours = [(path, target) for path, target in includes() if target.parts[0] == "nnclust"]
    assert len(ours) > 100
    assert [
        (path, target)
        for path, target in ours
        if LAYERS.index(target.parts[1]) > LAYERS.index(path.parts[0])
    ] == []


def test_algorithms_know_no_search_method():
    assert [
        path
        for path, target in includes()
        if path.parts[0] in ("graph", "cluster") and {"search", "range"} & set(target.parts)
    ] == []


def test_one_header_includes_nanoflann():
    assert sum(target.name == "nanoflann.hpp" for _, target in includes()) == 1
