"""Includes run one way: distributed, cluster, layout, graph, neighbors, index, spaces, core."""

import re
from pathlib import Path

LIBRARY = Path(__file__).parents[2] / "cpp" / "include" / "nnclust"
LAYERS = ["core", "spaces", "index", "neighbors", "graph", "layout", "cluster", "distributed"]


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


def knows_a_search_method(source):
    """By a header inside the folder of one kind of index, or by name."""
    code = re.sub(r"//.*", "", source)
    return bool(
        re.search(
            r"nnclust/index/\w+/|(?i:(?<!quan)tile|kd_?tree|posting|sliced|grid|(?<!db)scan)|SearchMethod",
            code,
        )
    )


def test_algorithms_know_no_search_method():
    sources = [
        path for layer in ("graph", "layout", "cluster") for path in (LIBRARY / layer).rglob("*.*")
    ]
    assert len(sources) > 20
    assert [path.name for path in sources if knows_a_search_method(path.read_text())] == []


def test_that_check_can_fail():
    for source in (
        "#include <nnclust/index/bits/index.hpp>",
        "if (fits_tiles(space))",
        "KdTree t;",
    ):
        assert knows_a_search_method(source)


def test_one_header_includes_nanoflann():
    assert sum(target.name == "nanoflann.hpp" for _, target in includes()) == 1
