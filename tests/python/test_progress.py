import numpy as np
import pytest

import nnclust
from support import make

CALLS = [
    nnclust.knn,
    nnclust.jarvis_patrick,
    nnclust.snn_density,
    nnclust.snn_graph,
    nnclust.snn_hierarchy,
    nnclust.sweep,
    nnclust.auto_cluster,
    lambda X, **options: nnclust.chameleon(X, 3, **options),
    lambda X, **options: nnclust.fixed_diameter(X, 1, **options),
    lambda X, **options: nnclust.summarize(X, np.zeros(len(X), int), **options),
]


@pytest.mark.parametrize("call", CALLS)
def test_a_function_hears_each_stage_through_and_can_stop_the_call(call):
    X = make("blobs", 20_000, 2)
    reports = []
    call(X, progress=lambda stage, done: reports.append((stage, done)))
    assert all(0 <= done <= 1 for _, done in reports)
    assert reports[-1][1] == 1
    with pytest.raises(ZeroDivisionError):
        call(X, progress=lambda stage, done: 1 / 0)


@pytest.mark.parametrize("call", CALLS)
def test_a_bar_goes_to_standard_error_and_only_when_asked_for(call, spirals, capsys):
    call(spirals)
    assert capsys.readouterr() == ("", "")
    call(spirals, progress=True)
    shown = capsys.readouterr()
    assert not shown.out
    assert "100%" in shown.err
