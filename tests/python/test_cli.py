import csv
import gzip
import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import nnclust
from nnclust.cli import main
from nnclust.cli._fps import parse_fps
from support import make

X = make("blobs", 60, 2).round(4)
LINES = [f"{x},{y}" for x, y in X.tolist()]
CLEAN = "x,y\n" + "".join(f"{line}\n" for line in LINES)
BODY = CLEAN.partition("\n")[2]
EXPECTED = nnclust.jarvis_patrick(X, 6, 4).tolist()
JP = ["jp", "-k", "6", "--kt", "4"]


def european(text):
    return text.replace(",", ";").replace(".", ",")


def beside(header, cells):
    return (
        header
        + "\n"
        + "".join(f"{cell},{line}\n" for cell, line in zip(cells, LINES, strict=False))
    )


@pytest.fixture
def run(tmp_path, capsys):
    def call(content, *arguments, name="points.csv"):
        path = tmp_path / name
        if content is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        command, *options = arguments or JP
        status = main([command, str(path), *map(str, options)])
        out, err = capsys.readouterr()
        if status:
            assert not out
            assert err.count("\n") == 1
        return list(csv.DictReader(io.StringIO(out))), err

    return call


def labels_of(result):
    return [int(row["cluster"]) for row in result[0]]


SAME_DATA = {
    "clean": CLEAN,
    "no header": BODY,
    "a column named like a missing value": "Na,Mg\n" + BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": european(CLEAN),
    "decimal commas, no header": european(BODY),
    "decimal commas and tabs": european(CLEAN).replace(";", "\t"),
    "quoted decimal commas": '"'
    + european(CLEAN).strip().replace(";", '","').replace("\n", '"\n"')
    + '"',
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "BOM, no header": "\ufeff" + BODY,
    "title": "My points\n\n" + CLEAN,
    "title with a comma": "Points, 2020\n" + beside("n,x,y", range(60)),
    "padded title": "My points,\n,\n" + CLEAN,
    "title with commas": "Points, as measured, in 2020\n" + european(CLEAN),
    "blank lines": CLEAN.replace("\n", "\n\n  \n"),
    "empty rows at the end": CLEAN + ",\n,\n",
    "aligned": "".join("{:>9} {:>9}  \n".format(*line.split(",")) for line in CLEAN.split()),
    "aligned, decimal commas": european(BODY).replace(";", "   "),
    "aligned by tabs": "x\ty\n" + BODY.replace(",", "\t\t"),
    "aligned, with quoted text": beside("name,x,y", ['"New York"'] * 60).replace(",", "  "),
    "spaces, and a remark": BODY.replace(",", " ").replace("\n", " as seen\n", 3),
    "spaces, and an empty text": beside("name,x,y", ["a", ""] * 30).replace(",", " "),
    "comments": '# made in 2020, by "us\n% 60 2\n@ legend on\n\n' + CLEAN,
    "comments, no header": "# 60 2\n#1.5,2.5\n" + BODY,
    "ARFF": "@relation p\n@attribute class {0,1}\n@attribute x real\n@ATTRIBUTE 'y' real\n@data"
    + beside("", [0, 1] * 30),
    "names that start like comments": "% water,% salt\n" + BODY,
    "rows that start like comments": beside("", ["#1", "@b", *["c"] * 58]),
    "mixed line endings": CLEAN.replace("\n", "\r\n", 40).replace("\r\n", "\r", 20),
    "a line break in the header": '"x\n(m)","y\n(m)"\n' + BODY,
    "a stray quote": beside("name,x,y", ['5" pipe'] * 60),
    "spaces around quotes": beside("n,name,x,y", [f'{i}, "a,b" ' for i in range(60)]),
    "rows that end early": "x,y,note\n" + BODY.replace("\n", ",seen\n", 9),
    "signs and exponents": "".join(f"{x:+},{y:E}\n" for x, y in X.tolist()),
    **{
        f"a column named {name}": beside(f"{name},x,y", range(900, 0, -7))
        for name in ("id", "Label", "class", "sample_id", "CustomerID", "ID number", "targets")
    },
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "pandas index": beside(",x,y", range(60)),
    "pandas index, shuffled": beside(",x,y", range(900, 0, -7)),
    "pandas without names": beside(",0,1", range(60)),
    "R row names": beside('"","x","y"', [f'"{i}"' for i in range(1, 61)]),
    "R, short header": beside('"x","y"', [f'"{i}"' for i in range(1, 61)]),
    "named counter": beside("n,x,y", range(1, 61)),
    "text column": beside("name,x,y", ['"a,\nb"', "#1", *["it's"] * 58]),
}


@pytest.mark.parametrize("form", SAME_DATA)
def test_files_as_people_save_them(run, form):
    assert labels_of(run(SAME_DATA[form])) == EXPECTED


def test_other_formats_and_names(run, tmp_path):
    np.save(tmp_path / "a.npy", X)
    pl.DataFrame({"n": range(60), "x": X[:, 0], "y": X[:, 1], "t": "a"}).write_parquet(
        tmp_path / "a.parquet"
    )
    assert labels_of(run(None, name="a.npy")) == EXPECTED
    assert labels_of(run(None, name="a.parquet")) == EXPECTED
    assert labels_of(run(gzip.compress(CLEAN.encode()), name="A.CSV.GZ")) == EXPECTED
    run("x\n1\n2\n", name="b1.csv")
    for name in ("b[1].csv", "b*.csv", "year=2020/it's.csv"):
        assert labels_of(run(CLEAN, name=name)) == EXPECTED
    assert (
        labels_of(run(CLEAN.replace("x", "Š").encode("cp1252"), *JP, "--encoding", "cp1252"))
        == EXPECTED
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\n1.5,oops\n", "line 63, column 'y': 'oops'"),
        (CLEAN + "1.5,\n", "line 62, column 'y': the cell is empty"),
        (CLEAN + "1.5\n", "line 62, column 'y': the cell is empty"),
        ("x,y\nNA,NA\n" + BODY, "line 2, column 'x': 'NA'"),
        (CLEAN + "inf,2\n", "line 62, column 'x': 'inf'"),
        (CLEAN + BODY * 50 + "1,#N/A\n", "line 3062, column 'y'"),
        (european(CLEAN) + "1.234;2\n", "line 62, column 'x': '1.234'"),
        (beside("price,x,y", ["$5"] * 60), "line 2, column 'price'"),
        ("x\ty\n" + "1,234\t5\n" * 9, "--decimal"),
        ("0,1\n" + BODY, "--header or --no-header"),
        ("nan,nan\n" + BODY, "--header or --no-header"),
        ("oops,2.5\n" + BODY, "--header or --no-header"),
        ("x\n" + "1,5\n7,25\n" * 9, "too few names"),
        (CLEAN.replace("x", "é").encode("latin-1"), "--encoding"),
        ("a,b\nc,d\n", "none of the columns"),
        (CLEAN + "{},{}\n".format(*X.sum(axis=0)), "line 62 is the sum"),
        ("x,y\n", "no rows"),
        ("x,y\n,\n" + BODY, "line 2 has no values"),
        (CLEAN + ",\n" + BODY, "line 62 has no values"),
        ('x\n1.5\n""\n2.5\n', "line 3 has no values"),
        ("x;y\n" + "1 234,5;2 345,6\n" * 9, "line 2, column 'x': '1 234,5'"),
        ("x;y\n" + "1.234,5;2.345,6\n" * 9, "line 2, column 'x': '1.234,5'"),
        ("1.234,5;2,5\n" + european(BODY), "line 1, column '1': '1.234,5'"),
        (CLEAN + BODY * 50 + "1,5,2\n", "line 3062 has 3 cells"),
        (CLEAN + "1,5,2\n", "line 62 has 3 cells"),
        ("x y z\n" + "1.5  2  3\n" * 9 + "1.5     3\n", "line 11"),
        ("n x y\n" + "a  2.5  3\n" * 9 + "a 11  2  3\n", "line 11 has 4 cells"),
        ("sepal length  sepal width\n" + BODY.replace(",", "  "), "header has 4 names"),
        ("x,y,note\n" + BODY.replace("\n", ',"a\n', 1), "line 2 has a quote that is not closed"),
        ("x,y,z\n" + BODY * 20 + "1,2,3\n", "line 2, column 'z': the cell is empty"),
        ("id,label\n" + "7,1\n" * 9, "--columns"),
        ("", "empty"),
        ("x,y\n1,2.5\n3,4\n", "k=6 does not fit 2 rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_errors_name_the_cause(run, content, message):
    assert message in run(content)[1]


def test_columns_and_ids(run):
    ids = ["007", "=1+1", "@x", "-3", 'a "b", c', *"é" * 55]
    quoted = ['"' + text.replace('"', '""') + '"' for text in ids]
    result = run(beside("Name,x,y", quoted), *JP, "--id", "name", "--columns", "X,y")
    assert [row["Name"] for row in result[0]] == ["007", "'=1+1", "'@x", *ids[3:]]
    assert labels_of(result) == EXPECTED
    assert "columns used: x, y" in result[1]
    assert "no column 'z'; the columns are x, y" in run(CLEAN, *JP, "--columns", "z")[1]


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


def test_fps(run, rng):
    rows = rng.integers(0, 256, (30, 4), dtype=np.uint8)
    text = "#FPS1\n#num_bits=32\n" + "".join(
        f"{row.tobytes().hex()}\tmol {i}\textra\r\n" for i, row in enumerate(rows)
    )
    result = run(gzip.compress(text.encode()), name="a.fps.gz")
    assert (
        labels_of(result)
        == nnclust.jarvis_patrick(nnclust.PackedBits(rows), 6, 4, metric="tanimoto").tolist()
    )
    assert result[0][7]["id"] == "mol 7"
    accented = text.replace("mol", "é").encode("utf-16")
    assert run(accented, *JP, "--encoding", "utf-16", name="a.fps")[0][7]["id"] == "é 7"
    for line in ("0102\tshort", "0102030z\tbad", "01020304 no tab", "#num_bits=8"):
        assert "line 33" in run(text + line, name="a.fps")[1]


def test_damaged_fps_is_read_or_refused(rng):
    good = "#FPS1\n#num_bits=12\n010f\ta\nff00\tb\n"
    outcomes = set()
    for _ in range(5000):
        text = list(good)
        for at in rng.integers(0, len(text), rng.integers(1, 4)):
            text[at] = rng.choice([*"0f9#=\t\n -²\0", "", "9" * 30])
        try:
            data = parse_fps("".join(text).splitlines())
            assert len(data.X) == len(data.ids)
            outcomes.add("read")
        except ValueError as error:
            outcomes.add(str(error).split()[0])
    assert outcomes <= {"read", "line", "there"}


def test_as_a_program(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)

    def program(*arguments):
        command = [sys.executable, "-m", "nnclust", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert program(*JP, "a.csv").stdout.split() == ["cluster", *map(str, EXPECTED)]
    for failed in (program(*JP, "missing.csv"), program("jp", "a.csv", "-k", "2.5")):
        assert failed.returncode != 0
        assert failed.stderr.count("\n") == 1


def test_aligned_columns_keep_their_names(run):
    rows = "".join(f"{x}  {i % 7}  {y}\n" for i, (x, y) in enumerate(X.tolist()))
    for header in ("x y z\n", "# x y z\n", "#x   y   z\n"):
        assert labels_of(run(header + rows, *JP, "--columns", "x,z")) == EXPECTED
    assert labels_of(run("# " + CLEAN, *JP, "--columns", "x,y")) == EXPECTED


def test_labels_are_left_out_unless_asked_for(run):
    table = beside("class,x,y", [0, 900] * 30)
    assert "a label (see --columns): class" in run(table)[1]
    assert "columns used: class, x" in run(table, *JP, "--columns", "class,x")[1]
    assert "columns used: target, x" in run(beside("target,x,y", [0.5] * 60))[1]


def test_empty_rows_are_skipped_on_request_or_when_rows_have_names(run):
    table = beside("name,x,y", [f"r{i}" for i in range(60)]).replace("\n", "\n,,\n")
    assert labels_of(run(table, *JP, "--skip-empty-rows")) == EXPECTED
    result = run(table, *JP, "--id", "name")
    assert labels_of(result) == EXPECTED
    assert result[0][59]["name"] == "r59"


def test_booleans(run, tmp_path, rng):
    bits = rng.random((60, 5)) < 0.5
    expected = nnclust.jarvis_patrick(bits, 6, 4).tolist()
    frame = pl.DataFrame(bits, list("abcde"))
    frame.write_parquet(tmp_path / "a.parquet")
    assert labels_of(run(None, name="a.parquet")) == expected
    assert labels_of(run(frame.write_csv(), *JP, "--columns", "a,b,c,d,e")) == expected


def test_a_missing_parquet_cell_is_named(run, tmp_path):
    pl.DataFrame({"x": [1.5, None, 3], "y": [1, 2, 7]}).write_parquet(tmp_path / "a.parquet")
    assert "row 2, column 'x': the cell is empty" in run(None, name="a.parquet")[1]


def test_damaged_gzip_is_refused(run):
    whole = gzip.compress((CLEAN + BODY * 500).encode())
    assert "CRC" in run(whole[:-8] + bytes(4) + whole[-4:], name="a.csv.gz")[1]
    assert "ended before" in run(whole[:-20], name="a.csv.gz")[1]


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
    assert "shape (3,)" in run(BODY, *JP, "--predict", new)[1]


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
    assert {tuple(row.values()) for row in rows} == {("-1", "", "", "", "0")}


def test_new_rows_are_standardised_as_the_data_was(run, tmp_path):
    wide = np.c_[X * [1e200, 1], np.full(60, 0.1)]
    np.save(tmp_path / "all.npy", wide)
    np.save(tmp_path / "some.npy", wide[:5])
    expected = nnclust.butina((X - X.mean(axis=0)) / X.std(axis=0), 0.3).tolist()
    for more, count in [((), 60), (("--predict", tmp_path / "some.npy"), 5)]:
        rows, _ = run(None, "butina", "-d", 0.3, "--standardize", *more, name="all.npy")
        assert [int(row["cluster"]) for row in rows] == expected[:count]
