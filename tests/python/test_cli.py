"""The commands, their options and their output."""

import gzip
import subprocess
import sys

import numpy as np
import pytest
from sample_table import BODY, CLEAN, EXPECTED, JP, X, beside, labels_of

import nnclust
from support import make


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            "density -k 8 --min-pts 6 --no-border-points",
            lambda: nnclust.snn_density(X, 8, None, 6, False),
        ),
        ("diameter --diameter 2 --metric l1", lambda: nnclust.fixed_diameter(X, 2, metric="l1")),
        ("chameleon -n 3", lambda: nnclust.chameleon(X, 3)),
        ("auto", lambda: nnclust.auto_cluster(X)),
        ("auto --noise --min-cluster-size 9", lambda: nnclust.auto_cluster(X, None, True, 9)),
        ("leiden -k 8 -r 2", lambda: nnclust.leiden(X, 8, 2)),
        (
            "jp --metric haversine --degrees",
            lambda: nnclust.jarvis_patrick(np.radians(X), metric="haversine"),
        ),
    ],
)
def test_commands(run, tmp_path, arguments, expected):
    assert (
        labels_of(run(CLEAN, *arguments.split(), "--plot", tmp_path / "p.png"))
        == expected().tolist()
    )
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("command", "estimator"), [("auto", "AutoCluster"), ("leiden", "Leiden")])
def test_the_support_is_printed_and_written(run, command, estimator):
    model = getattr(nnclust, estimator)().fit(X)
    rows, notes = run(CLEAN, command, "--with", "support")
    largest = np.bincount(model.labels_).argmax()
    assert f"largest cluster first: {model.support_[largest]:.2f} (#{largest})" in notes
    np.testing.assert_allclose(
        [float(row["support"]) for row in rows], model.support_[model.labels_]
    )


def test_map_points(run):
    towns = "lon,lat\n10.0,70\n10.6,70\n20,50\n"
    command = ["diameter", "--metric", "haversine", "--degrees", "--diameter"]
    assert labels_of(run(towns, *command, "0.005")) == [0, 0, 1]
    assert "divide kilometres" in run(towns, *command, "30")[1]
    assert "line 2, column 'a' is out of range" in run("a,b\n139.7,35.7\n", *command, "1")[1]


def test_sweep(run, tmp_path):
    rows, _ = run(CLEAN, "sweep", "-k", "5,6", "--kt", "3-4", "--plot", tmp_path / "p.svg")
    assert [(row["k"], row["kt"]) for row in rows] == [
        ("5", "3"),
        ("5", "4"),
        ("6", "3"),
        ("6", "4"),
    ]
    assert int(rows[3]["n_clusters"]) == max(EXPECTED) + 1


def test_output_is_replaced_whole_or_not_at_all(run, tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("precious")
    run(CLEAN + "1,x\n", *JP, "-o", target)
    assert target.read_text() == "precious"
    run(CLEAN, *JP, "-o", target)
    assert target.read_text().split() == ["cluster", *map(str, EXPECTED)]
    assert "is the input" in run(CLEAN, *JP, "-o", tmp_path / "points.csv")[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "points.csv"]


def test_as_a_program(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)

    def program(*arguments):
        command = [sys.executable, "-m", "nnclust", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert program(*JP, "a.csv").stdout.split() == ["cluster", *map(str, EXPECTED)]
    for failed in (program(*JP, "missing.csv"), program("jp", "a.csv", "-k", "2.5")):
        assert failed.returncode != 0
        assert failed.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash and /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("script", "status", "lines"),
    [
        ("ulimit -f 1; {} > out.csv", 1, 1),
        ("{} > /dev/full", 1, 1),
        ("{} >&-", 1, 1),
        ("{} 2>&- | wc -l | grep -qx 3061", 0, 0),
    ],
)
def test_standard_streams_that_fail(tmp_path, unbuffered, script, status, lines):
    (tmp_path / "a.csv").write_text(CLEAN + BODY * 50)
    program = f"PYTHONUNBUFFERED={unbuffered} {sys.executable} -B -m nnclust jp a.csv"
    command = ["bash", "-c", script.format(program)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (status, lines)
    assert done.stderr.count("standard output") == lines


@pytest.mark.parametrize(
    ("command", "estimator"),
    [
        (JP, nnclust.JarvisPatrick(6, 4)),
        (["density"], nnclust.SNNDensity()),
        (["diameter", "-d", "3"], nnclust.FixedDiameter(3)),
        (["auto"], nnclust.AutoCluster()),
    ],
)
def test_a_second_file_is_labelled_by_column_name(run, tmp_path, command, estimator):
    Q = make("blobs", 9, 2, seed=1) * [1, 0.9]
    new = tmp_path / "new.csv"
    new.write_text("Y;extra;x\n" + "".join(f"{y};7.5;{x}\n" for x, y in Q.tolist()))
    assert labels_of(run(CLEAN, *command, "--predict", new)) == estimator.fit(X).predict(Q).tolist()


def test_a_second_file_is_checked_and_kept(run, tmp_path):
    new = tmp_path / "new.csv"
    for content, message in [("x,z\n1,2\n", "no column 'y'"), ("x,y\n1,2\n3,\n", "line 3")]:
        new.write_text(content)
        assert message in run(CLEAN, *JP, "--predict", new)[1]
    assert "would be lost" in run(CLEAN, *JP, "--predict", new, "-o", new)[1]
    new.write_text("1.5,2,3\n4,5.5,6\n")
    assert "3 columns, but the data has 2" in run(BODY, *JP, "--predict", new)[1]


def test_the_commands_that_work_by_a_distance(run, tmp_path):
    def written(*arguments):
        run(CLEAN, *arguments, "-o", tmp_path / "out.csv")
        return np.loadtxt(tmp_path / "out.csv", skiprows=1).tolist()

    again = "--predict", tmp_path / "points.csv"
    for more in ((), again):
        assert written("butina", "-d", 1, *more) == nnclust.butina(X, 1).tolist()
        assert written("dbscan", "--eps", 0.6, *more) == nnclust.dbscan(X, 0.6).tolist()
    assert written("maxmin", "-n", 5, "--first", 3) == nnclust.maxmin(X, 5, 3).tolist()
    in_metres = nnclust.dbscan(X, 60_000, metric="earth").tolist()
    assert written("dbscan", "--eps", 60_000, "--metric", "earth") == in_metres
    assert written("jp", "-k", 6, "--kt", 0.6) == EXPECTED


def test_chosen_thresholds_are_reported(run):
    model = nnclust.SNNDensity().fit(X)
    assert f"--eps {model.eps_} --min-pts {model.min_pts_}" in run(CLEAN, "density")[-1]
    assert f"--kt {nnclust.JarvisPatrick().fit(X).kt_}" in run(CLEAN, "jp")[-1]


def test_the_columns_beside_the_label(run):
    names = [f"=p{i}" for i in range(60)]
    content = beside("name,cluster,x,y", [f"{name},old" for name in names])
    rows, _ = run(
        content, "dbscan", "--eps", 0.6, "--id", "name", "--with", "all", "--keep-columns"
    )
    assert list(rows[0])[:3] == ["name", "input_cluster", "cluster"]
    labels = nnclust.dbscan(X, 0.6)
    table, firmness = nnclust.summarize(X, labels), nnclust.membership(X, labels)
    assert labels.min() < 0 < labels.max()
    for i, (row, label) in enumerate(zip(rows, labels, strict=True)):
        assert float(row["membership"]) == pytest.approx(firmness[i])
        if label < 0:
            assert row["size"] == row["representative"] == row["distance"] == ""
            continue
        _, size, medoid, _ = table[label]
        assert (row["size"], row["representative"]) == (str(size), f"'{names[medoid]}")
        assert float(row["distance"]) == pytest.approx(np.linalg.norm(X[i] - X[medoid]))


def test_all_noise_has_no_details(run):
    rows, _ = run(CLEAN, "dbscan", "--eps", 0, "--with", "all")
    assert {tuple(row.values()) for row in rows} == {("-1", "", "", "", "0", "")}


def test_new_rows_are_standardised_as_the_data_was(run, tmp_path):
    wide = np.c_[X * [1e200, 1], np.full(60, 0.1)]
    np.save(tmp_path / "all.npy", wide)
    np.save(tmp_path / "some.npy", wide[:5])
    expected = nnclust.butina((X - X.mean(axis=0)) / X.std(axis=0), 0.3).tolist()
    for more, count in [((), 60), (("--predict", tmp_path / "some.npy"), 5)]:
        rows, _ = run(None, "butina", "-d", 0.3, "--standardize", *more, name="all.npy")
        assert [int(row["cluster"]) for row in rows] == expected[:count]


@pytest.mark.parametrize("name", ["out.csv.gz", "OUT.CSV.GZ"])
def test_gzipped_output(run, tmp_path, name):
    run(CLEAN, *JP, "-o", tmp_path / name)
    assert b"cluster" in gzip.decompress((tmp_path / name).read_bytes())


@pytest.mark.parametrize("rows", ["5-2", "0-99999999"])
def test_a_range_is_taken_whole_or_refused(run, capsys, rows):
    with pytest.raises(SystemExit):
        run(CLEAN, "maxmin", "-n", 3, "--first", rows)
    assert "must go upwards" in capsys.readouterr().err
