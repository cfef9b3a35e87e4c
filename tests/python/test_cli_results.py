"""What the command line hands on beside the labels, and what it makes of that when read again."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nnclust
from nnclust.cli import main
from support import customers, gaussian_classes, skip_without_h5py

CUSTOMERS = pd.DataFrame(customers(200)[0])
TEXT = CUSTOMERS.to_csv(index=False)
X, TRUTH = gaussian_classes(4, 60, 8, 2)


@pytest.fixture
def use_model(tmp_path, capsys):
    def call(command, name, *options):
        main([command, str(tmp_path / "m"), str(tmp_path / name), *options])
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return call


def test_names_reach_the_rows_the_summary_and_new_rows(run, use_model, tmp_path):
    more = "--summary", tmp_path / "s.csv", "--save", tmp_path / "m"
    rows, _ = run(TEXT, "auto", "--with", "name,size", *more)
    described = nnclust.describe(CUSTOMERS, [int(row["cluster"]) for row in rows])
    assert [row["cluster_name"] for row in rows] == [
        described["name"][int(r["cluster"])] for r in rows
    ]
    summary = pd.read_csv(tmp_path / "s.csv")
    assert summary["size"].is_monotonic_decreasing
    for _, row in summary.iterrows():
        own = described[row["cluster"]]
        assert (row["size"], row["name"]) == (own["size"], own["name"])
        assert row["trait 1"] == own["traits"][0]
    assert use_model("predict", "points.csv", "--with", "name,size")[0] == rows
    assert not hasattr(nnclust.load(tmp_path / "m").fit(CUSTOMERS[:50]), "names_")


@pytest.mark.parametrize("command", [["auto"], ["dbscan", "--eps", 0]])
def test_a_summary_of_bare_numbers_has_the_sizes(run, tmp_path, command):
    np.save(tmp_path / "a.npy", X)
    rows, _ = run(None, *command, "--summary", tmp_path / "s.csv", "--with", "name", name="a.npy")
    assert pd.read_csv(tmp_path / "s.csv")["size"].sum() == sum(r["cluster"] != "-1" for r in rows)


def test_earlier_results_are_no_features(run, tmp_path):
    first, _ = run(TEXT, "auto")
    run(TEXT, "auto", "-n", 7, "--keep-columns", "--with", "all", "-o", tmp_path / "again.csv")
    again, notes = run(None, "auto", name="again.csv")
    assert again == first
    assert "an earlier result: size, representative" in notes


def test_a_total_beside_means_is_refused(run):
    table = pd.DataFrame({"shop": list("abcdefghij"), "sales": range(30, 50, 2), "rate": 0.5})
    table.loc[10] = ["Total", table["sales"].sum(), 0.5]
    assert "line 12 is the sum" in run(table.to_csv(index=False), "auto")[1]


def test_strangers_and_new_clusters_are_reported(run, use_model, tmp_path):
    np.save(tmp_path / "a.npy", X)
    np.save(tmp_path / "far.npy", X[TRUTH == 0] + 50)
    run(None, "auto", "--save", tmp_path / "m", name="a.npy")
    assert "unlike" not in use_model("predict", "a.npy")[1]
    assert "100% of the rows are unlike any cluster" in use_model("predict", "far.npy")[1]
    rows, notes = use_model("update", "far.npy", "--with", "all")
    assert f"new numbers: #{rows[0]['cluster']} (60 rows)" in notes


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_new_cells_are_projected_onto_the_first_components(run, use_model, tmp_path, form):
    skip_without_h5py()
    import anndata

    def write(name, values, genes="abcdefgh", turn=None):
        cells = anndata.AnnData(form(values))
        cells.var_names = list(genes)
        if turn:
            centred = values - values.mean(axis=0)
            cells.varm["PCs"] = turn * np.linalg.svd(centred)[2][:5].T
            cells.obsm["X_pca"] = centred @ cells.varm["PCs"]
        cells.write_h5ad(tmp_path / name)

    def labels(name):
        rows, message = use_model("predict", name)
        return [row["cluster"] for row in rows] or message

    write("first.h5ad", X, turn=1)
    rows, _ = run(None, "auto", "--save", tmp_path / "m", name="first.h5ad")
    expected = [row["cluster"] for row in rows]
    write("own.h5ad", X[:100], turn=-1)
    write("plain.h5ad", X[:100, ::-1], "hgfedcba")
    write("counts.h5ad", abs(X).round())
    assert labels("own.h5ad") == labels("plain.h5ad") == expected[:100]
    assert labels("first.h5ad") == expected
    assert "holds raw counts, and the first file's held scaled values" in labels("counts.h5ad")

    changed = anndata.read_h5ad(tmp_path / "first.h5ad")
    changed.X = form(X**2)
    changed.write_h5ad(tmp_path / "changed.h5ad")
    run(None, "auto", "--save", tmp_path / "m", name="changed.h5ad")
    assert "cannot be projected" in labels("own.h5ad")


def test_stale_results_in_an_h5ad_are_set_aside(run, tmp_path):
    skip_without_h5py()
    import anndata

    anndata.AnnData(X).write_h5ad(tmp_path / "a.h5ad")
    run(None, "auto", "--with", "size,name", "-o", tmp_path / "b.h5ad", name="a.h5ad")
    run(None, "leiden", "-o", tmp_path / "c.h5ad", name="b.h5ad")
    names = ["input_cluster", "input_size", "input_cluster_name", "cluster"]
    assert list(anndata.read_h5ad(tmp_path / "c.h5ad").obs) == names
