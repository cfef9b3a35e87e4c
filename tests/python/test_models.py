"""save and load."""

import csv
import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone

import nnclust
from nnclust.cli import main
from support import customers, gaussian_classes, skip_without_h5py

X, TRUTH = gaussian_classes(4, 60, 8, 2)
Q = X[::5] + 0.1
SMILES = [f"{'C' * n}{end}" for n in range(1, 12) for end in ("O", "c1ccncc1", "C(=O)O")]
ESTIMATORS = [
    nnclust.AutoCluster(),
    nnclust.AutoCluster(noise=True, metric="cosine"),
    nnclust.Leiden(metric="minkowski", p=3),
    nnclust.JarvisPatrick(max_distance=np.inf),
    nnclust.SNNDensity(),
    nnclust.Chameleon(4),
    nnclust.DBSCAN(2.5),
    nnclust.Butina(4),
    nnclust.FixedDiameter(7, np.random.default_rng(0)),
]


def test_every_estimator_is_listed():
    assert {type(one).__name__ for one in ESTIMATORS} == {*nnclust._MODELS}


@pytest.fixture
def reloaded(tmp_path):
    def through_a_file(thing, compact=False, **options):
        nnclust.save(thing, tmp_path / "model", compact)
        return nnclust.load(tmp_path / "model", **options)

    return through_a_file


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda one: type(one).__name__)
def test_an_estimator_comes_back_whole(reloaded, estimator):
    model = clone(estimator).fit(X)
    back = reloaded(model)
    assert type(back) is type(model)
    for name, value in vars(model).items():
        if name.endswith("_"):
            np.testing.assert_array_equal(getattr(back, name), value, strict=True)
    np.testing.assert_array_equal(back.predict(Q), model.predict(Q))
    np.testing.assert_array_equal(back.score_samples(Q), model.score_samples(Q))
    assert len(reloaded(back.update(Q)).update(Q + 1).labels_) == len(X) + 2 * len(Q)


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (pd.DataFrame(customers(200)[0]), None),
        (pd.DataFrame(X).add_prefix("x"), None),
        (X.astype(np.float16), None),
        (sparse.csr_array(X), "cosine"),
        (nnclust.PackedBits(np.packbits(X > 0, axis=1)), None),
        (nnclust.read_molecules(SMILES, 3, 1000), None),
        (cdist(X, X), "precomputed"),
    ],
    ids=["mixed", "frame", "float16", "sparse", "bits", "molecules", "distances"],
)
def test_every_kind_of_data(reloaded, data, metric):
    for model in (nnclust.AutoCluster(metric=metric), nnclust.JarvisPatrick(metric=metric)):
        np.testing.assert_array_equal(reloaded(model.fit(data)).predict(data), model.predict(data))
    index = nnclust.Index(data, "mixed" if "plan" in getattr(data, "columns", ()) else metric)
    np.testing.assert_array_equal(
        reloaded(index).knn(data, 3).distances, index.knn(data, 3).distances
    )


def test_the_other_things(reloaded):
    lists = nnclust.knn(X.round(), 9, "cosine")
    np.testing.assert_array_equal(nnclust.leiden(reloaded(lists)), nnclust.leiden(lists))
    tree = nnclust.snn_hierarchy(X)
    np.testing.assert_array_equal(reloaded(tree).cut(4), tree.cut(4))
    molecules = reloaded(nnclust.read_molecules(SMILES, 3, chirality=True))
    assert (molecules.smiles.tolist(), molecules.radius, molecules.chirality) == (SMILES, 3, True)
    transformer = nnclust.KNeighborsTransformer(5).fit(X)
    assert (reloaded(transformer).transform(Q) != transformer.transform(Q)).nnz == 0


def test_a_function_is_asked_for(reloaded):
    def apart(a, b):
        return len(a ^ b)

    items = [{i // 5, i // 10, f"w{i // 20}"} for i in range(40)]
    model = nnclust.DBSCAN(2, metric=apart).fit(items)
    assert reloaded(model, metric=apart).predict(items).tolist() == model.labels_.tolist()
    with pytest.raises(TypeError, match="metric is a function"):
        reloaded(model)


def test_a_compact_model_is_small_and_agrees(reloaded, tmp_path):
    rows, _ = gaussian_classes(8, 500, 128, 0.4)
    rows = np.random.default_rng(0).permutation(rows).astype(np.float32)
    model = nnclust.AutoCluster().fit(rows[:3500])
    small = reloaded(model, compact=True)
    assert (tmp_path / "model").stat().st_size < rows[:3500].nbytes / 7
    assert (small.predict(rows[3500:]) == model.predict(rows[3500:])).mean() >= 0.96
    with pytest.raises(ValueError, match="is compact"):
        small.update(rows[:5])
    with pytest.raises(ValueError, match="compact applies to"):
        reloaded(nnclust.DBSCAN().fit(rows), compact=True)


def test_codes_grow_where_short_ones_would_change_labels(reloaded, rng):
    rows = np.repeat(rng.random((150, 2)) * 100, 20, axis=0) + rng.normal(0, 0.3, (3000, 2))
    model, new = nnclust.AutoCluster().fit(rows), rows[::3] + rng.normal(0, 0.1, (1000, 2))
    assert (reloaded(model, compact=True).predict(new) == model.predict(new)).mean() >= 0.96


def test_the_first_format_still_opens(data_folder):
    model = nnclust.load(data_folder / "customers-format-1.model")
    frame = pd.read_csv(data_folder / "customers.csv")
    assert np.bincount(model.labels_).tolist() == [91, 72, 68, 69]
    np.testing.assert_array_equal(model.predict(frame), model.labels_)
    assert model.update(frame[:9]).changes_["change"].tolist() == ["kept"] * 4


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    (tmp_path / "model").write_text("precious")
    for thing in (nnclust.AutoCluster(), nnclust.Index([io, json], lambda a, b: 0), {"a": 1}):
        with pytest.raises((TypeError, ValueError), match=r"not fitted|plain data|own objects"):
            nnclust.save(thing, tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def rewritten(path, edit):
    """With sound checksums, as a hostile file would have."""
    with np.load(path) as archive:
        arrays = dict(archive)
    contents = json.loads(arrays["nnclust"].tobytes())
    edit(contents, arrays)
    arrays["nnclust"] = np.frombuffer(json.dumps(contents).encode(), np.uint8)
    np.savez(edited := path.with_name("edited.npz"), **arrays)
    return edited


def test_other_files_get_a_clear_error(tmp_path):
    nnclust.save(nnclust.Leiden().fit(X), path := tmp_path / "model")
    later = rewritten(path, lambda contents, _: contents.update(format=2, release="9.0"))
    with pytest.raises(ValueError, match=r"format 2, from nnclust 9\.0"):
        nnclust.load(later)
    whole = path.read_bytes()
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(oversized := io.BytesIO(), "w") as archive:
        archive.writestr("nnclust.npy", header.getvalue())
    np.savez_compressed(bomb := io.BytesIO(), nnclust=np.zeros(10**7, np.uint8))
    flipped = whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:]
    for content in (b"", whole[:-9], flipped, oversized.getvalue(), bomb.getvalue()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged, cut short or not a model file"):
            nnclust.load(path)
    path.write_bytes(pickle.dumps(1))
    with pytest.raises(ValueError, match="is a pickle"):
        nnclust.load(path)


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from leaves(value)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda one: type(one).__name__)
def test_an_edited_file_works_or_is_refused(tmp_path, rng, estimator):
    def edit(contents, arrays):
        if rng.random() < 0.5:
            node, key = (places := list(leaves(contents["model"])))[rng.integers(len(places))]
            node[key] = [None, -1, 0, 10**9, 0.5, "x", [], {"array": ["0", None]}][rng.integers(8)]
            return
        name = rng.choice([name for name in arrays if name != "nnclust"])
        if arrays[name].dtype.kind == "i" and rng.random() < 0.7:
            arrays[name] = arrays[name].astype(int)
            arrays[name].flat[rng.integers(arrays[name].size)] = rng.choice([-9, 300, 2**31 - 1])
        else:
            arrays[name] = arrays[name][:-1]

    nnclust.save(clone(estimator).fit(X), tmp_path / "model")
    refused = 0
    for _ in range(60):
        try:
            model = nnclust.load(rewritten(tmp_path / "model", edit))
            assert len(model.predict(Q)) == len(model.score_samples(Q)) == len(Q)
        except ValueError, TypeError:
            refused += 1
    assert 0 < refused < 60


@pytest.mark.parametrize("kind", ["table", "molecules"])
def test_the_command_line_saves_predicts_and_updates(run, tmp_path, capsys, kind):
    frame = pd.DataFrame(customers(240)[0] if kind == "table" else {"SMILES": SMILES})
    command = ["auto"] if kind == "table" else ["butina", "-d", 0.5, "--radius", 1]
    old, new, model = frame[:-9], frame[-9:], tmp_path / "m.model"
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    run(old.to_csv(index=False), *command, "--save", model)
    expected = [row["cluster"] for row in run(None, *command, "--predict", tmp_path / "new.csv")[0]]
    assert main(["predict", str(model), str(tmp_path / "new.csv")]) == 0
    assert capsys.readouterr().out.split()[1:] == expected
    assert main(["update", str(model), str(tmp_path / "new.csv")]) == 0
    out, notes = capsys.readouterr()
    assert (list(map(int, out.split()[1:])), "kept" in notes) == (
        nnclust.load(model).labels_[-9:].tolist(),
        True,
    )
    assert len(nnclust.load(model).labels_) == len(frame)
    assert main(["predict", str(model), str(tmp_path / "new.csv"), "-o", str(model)]) == 1


def test_a_saved_model_finds_its_columns_by_name(run, tmp_path, capsys):
    frame = pd.DataFrame(X[:, :3] + [0, 9, 30], columns=["a", "b", "c"])
    rows, _ = run(frame.to_csv(index=False), "auto", "--save", tmp_path / "m")
    frame[["c", "a", "b"]].assign(d=0.5).to_csv(tmp_path / "new.csv", index=False)
    main(["predict", str(tmp_path / "m"), str(tmp_path / "new.csv")])
    assert capsys.readouterr().out.split()[1:] == [row["cluster"] for row in rows]
    model = nnclust.load(tmp_path / "m")
    assert model.predict(frame).tolist() == [int(row["cluster"]) for row in rows]
    with pytest.raises(ValueError, match="in the same order"):
        model.predict(frame[["c", "a", "b"]])


@pytest.mark.parametrize("is_saved", [False, True])
def test_new_cells_are_read_as_the_fitted_ones_were(run, tmp_path, capsys, is_saved):
    skip_without_h5py()
    import anndata

    def write(name, values, genes, **matrices):
        cells = anndata.AnnData(sparse.csr_matrix(values), obsm=matrices)
        cells.var_names = list(genes)
        cells.write_h5ad(tmp_path / name)

    def labels(key, name):
        saving = ["--save", tmp_path / "m"] if is_saved else ["--predict", tmp_path / name]
        rows, message = run(None, "auto", *key, *saving, name="old.h5ad")
        if is_saved:
            main(["predict", str(tmp_path / "m"), str(tmp_path / name)])
            out, message = capsys.readouterr()
            rows = list(csv.DictReader(io.StringIO(out)))
        return [int(row["cluster"]) for row in rows] or message

    expected, turned = nnclust.auto_cluster(X).tolist(), X[:, ::-1]
    write("old.h5ad", X, "abcdefgh", X_scvi=X)
    write("new.h5ad", np.c_[turned, X[:, 0]], "hgfedcbaz", X_scvi=X, X_pca=turned)
    write("other.h5ad", X, "abcdefgz", X_pca=X)
    pd.DataFrame(turned, columns=list("hgfedcba")).to_csv(tmp_path / "new.csv", index=False)
    assert labels([], "new.h5ad") == labels(["--key", "X"], "new.h5ad") == expected
    assert labels(["--key", "X"], "new.csv") == expected
    assert "missing or repeated: h" in labels(["--key", "X"], "other.h5ad")
    assert "lacks X_scvi" in labels([], "other.h5ad")


def test_a_model_of_counts_takes_counts_and_no_other_does(run, tmp_path, capsys):
    skip_without_h5py()
    import anndata

    counts, model = np.round(X - X.min()), str(tmp_path / "m")
    anndata.AnnData(counts, obsm={"X_pca": X}).write_h5ad(raw := tmp_path / "raw.h5ad")
    anndata.AnnData(X).write_h5ad(tmp_path / "scaled.h5ad")
    run(None, "auto", "--key", "X", "--save", model, name="raw.h5ad")
    assert main(["predict", model, str(raw)]) == 0
    assert main(["predict", model, str(raw), "--key", "X_pca"]) == 1
    assert "of another kind" in capsys.readouterr().err
    run(None, "auto", "--save", model, name="scaled.h5ad")
    assert main(["predict", model, str(raw)]) == 1
    assert "raw counts" in capsys.readouterr().err
