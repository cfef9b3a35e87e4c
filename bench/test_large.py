"""What the defaults return on large real inputs."""

import numpy as np
import pytest

import nnclust
import workloads


@pytest.mark.parametrize(
    ("name", "metric"),
    [("embeddings", "cosine"), ("glosses", "cosine"), ("molecules", "tanimoto")],
)
def test_no_cluster_holds_a_fifth_of_the_rows(name, metric):
    try:
        X = workloads.load(name)
    except (ImportError, FileNotFoundError) as error:
        pytest.skip(str(error))
    labels = nnclust.auto_cluster(
        nnclust.PackedBits(X) if metric == "tanimoto" else X, metric=metric
    )
    assert np.bincount(labels).max() < len(labels) / 5
