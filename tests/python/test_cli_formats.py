"""Each format that the command line reads and writes."""

import datetime
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import load_workbook
from sample_table import CLEAN, EXPECTED, JP, X, beside, labels_of
from scipy import sparse

import nnclust
from support import customers, make, skip_without_h5py

COLUMNS, _ = customers(200)
CUSTOMERS = pl.DataFrame(COLUMNS)
SEGMENTS = nnclust.auto_cluster(CUSTOMERS).tolist()
VECTORS = make("blobs", 80, 6).astype(np.float32).astype(float)
TOPICS = nnclust.auto_cluster(VECTORS).tolist()


def save_workbook(path, sheets, corner=(0, 0)):
    with xlsxwriter.Workbook(path, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)


def save_parts(path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    for at, part in enumerate(CUSTOMERS.iter_slices(17)):
        part.write_parquet(path / f"part.{at}.parquet")


def save_arff(path):
    kinds = ["integer", "real", "real", "{basic,family,gold,trial}", "{False,True}"]
    kinds += ['date "yyyy-MM-dd"', "string"]
    lines = ["% customers", "@relation c"]
    lines += [f"@attribute '{name}' {kind}" for name, kind in zip(COLUMNS, kinds, strict=True)]
    rows = (",".join("?" if x is None else f"'{x}'" for x in row) for row in CUSTOMERS.rows())
    path.write_text("\n".join([*lines, "@data", *rows, "% the end"]))


SHEET = [CUSTOMERS.columns, *CUSTOMERS.rows()]
SAVERS = {
    "a.csv": CUSTOMERS.write_csv,
    "european.csv": lambda path: CUSTOMERS.write_csv(
        path, separator=";", decimal_comma=True, date_format="%d.%m.%Y", null_value="n/a"
    ),
    "a.parquet": CUSTOMERS.write_parquet,
    "pandas.parquet": lambda path: pd.DataFrame(COLUMNS).set_index("Customer No").to_parquet(path),
    "a.feather": CUSTOMERS.write_ipc,
    "a.jsonl": CUSTOMERS.write_ndjson,
    "a.xlsx": lambda path: save_workbook(path, {"data": SHEET, "Sheet2": []}),
    "titled.XLSX": lambda path: save_workbook(path, {"a": [["Customers"], [], *SHEET]}, (1, 1)),
    "parts": save_parts,
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_mixed_table_in_each_format(run, tmp_path, name):
    SAVERS[name](tmp_path / name)
    rows, notes = run(None, "auto", "--id", "customer no", name=name)
    assert labels_of([rows]) == SEGMENTS
    assert [int(row["Customer No"]) for row in rows] == COLUMNS["Customer No"]
    assert "metric: mixed" in notes
    assert "left out, names or free text: note" in notes
    assert f"income ({COLUMNS['income'].count(None)} missing)" in notes


def test_new_rows_of_a_mixed_table(run, tmp_path):
    CUSTOMERS[:3].select(CUSTOMERS.columns[::-1]).write_csv(
        tmp_path / "new.csv", date_format="%d/%m/%Y"
    )
    content = CUSTOMERS.write_csv(date_format="%d/%m/%Y")
    rows, _ = run(content, "auto", "--predict", tmp_path / "new.csv", "--with", "distance")
    assert labels_of([rows]) == SEGMENTS[:3]


def test_arff_is_read_as_its_header_declares(run, tmp_path):
    save_arff(tmp_path / "a.arff")
    notes = run(None, "auto", name="a.arff")[1]
    assert "used as scaled date: joined" in notes
    head = "@relation p\n@attribute 'x 1' integer\n@attribute y real\n"
    rows = "".join(f"{{0 {x}, 1 {y}}}\n" for x, y in X.tolist())
    assert labels_of(run(f"{head}@data\n{rows}%\n")) == EXPECTED
    nominal = beside(
        "@relation p\n@attribute size {10,200,3000}\n" + head[12:] + "@data", [10, 3000] * 30
    )
    assert "used as category: size" in run(nominal, name="b.arff")[1]
    assert "line 5" in run(f"{head}@data\n1,2,3\n", name="c.arff")[1]


def test_what_pandas_declared_holds_without_pandas(tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical([10, 200, 3000] * 20),
            "month": pd.period_range("2020-01", periods=60, freq="M"),
            "x": X[:, 0],
        },
        pd.Index(range(900, 480, -7), name="row"),
    )
    frame.to_parquet(tmp_path / "a.parquet", index=True)
    command = [sys.executable, "-m", "nnclust", "auto", tmp_path / "a.parquet", "--keep-columns"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    for note in ("used as category: size", "used as scaled date: month", "left out, index: row"):
        assert note in done.stderr
    assert done.stdout.splitlines()[2].startswith("200,2020-02-01,")


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.feather", "lists.csv", "numpy.csv"])
def test_a_list_column_is_the_data(run, tmp_path, rng, name):
    frame, path = pl.DataFrame({"n_chars": rng.integers(9, 999, 80), "v": VECTORS}), tmp_path / name
    if name.endswith(".csv"):
        spell = (
            json.dumps
            if name == "lists.csv"
            else lambda row: np.array2string(np.array(row), 30, 17)
        )
        frame.with_columns(v=pl.Series(map(spell, VECTORS.tolist()))).write_csv(path)
    else:
        {"parquet": frame.write_parquet, "jsonl": frame.write_ndjson, "feather": frame.write_ipc}[
            name[2:]
        ](path)
    rows, notes = run(None, "auto", name=name)
    assert labels_of([rows]) == TOPICS
    assert "left out, beside the vectors: n_chars" in notes
    assert "columns used: n_chars" in run(None, "auto", "--columns", "n_chars", name=name)[1]


def test_npz(run, tmp_path):
    np.savez(tmp_path / "a.npz", X=VECTORS, names=np.arange(80).astype(str), code=np.array([print]))
    rows, _ = run(None, "auto", "--id", "names", name="a.npz")
    assert (labels_of([rows]), rows[7]["names"]) == (TOPICS, "7")
    np.savez(tmp_path / "b.npz", train=VECTORS, test=VECTORS[:9])
    assert "--key, as one of: train, test" in run(None, "auto", name="b.npz")[1]
    assert labels_of(run(None, "auto", "--key", "train", name="b.npz")) == TOPICS
    sparse.save_npz(tmp_path / "c.npz", sparse.csr_array(VECTORS))
    assert labels_of(run(None, "auto", name="c.npz")) == TOPICS


@pytest.mark.parametrize(("name", "head", "end"), [("a.txt", "80 6\n", " "), ("a.vec", "", "")])
def test_word_vectors(run, name, head, end):
    words = ['"', "#", ",", "NA", *map(str, range(76))]
    lines = [
        " ".join([word, *map(str, row)]) + end for word, row in zip(words, VECTORS, strict=True)
    ]
    rows, _ = run(head + "\n".join(lines), "auto", name=name)
    assert (labels_of([rows]), [row["word"] for row in rows]) == (TOPICS, words)
    assert "declares 80 words" in run("80 6\n" + "\n".join(lines[:70]), "auto", name=name)[1]


def test_glove_needs_no_ending(run, rng):
    lines = [" ".join([word, *map(str, rng.normal(size=30).round(3))]) for word in ',"abcdefgh']
    assert [row["word"] for row in run("\n".join(lines), "auto", name="a.txt")[0]] == [
        *',"abcdefgh'
    ]


def test_h5ad_in_and_out(run, tmp_path, rng):
    skip_without_h5py()
    import anndata

    obs = pd.DataFrame({"cluster": "old"}, [f"cell{i}" for i in range(80)])
    cells = anndata.AnnData(sparse.csr_matrix(rng.poisson(2, (80, 9)).astype("f")), obs)
    cells.write_h5ad(tmp_path / "raw.h5ad")
    assert "raw counts" in run(None, "auto", name="raw.h5ad")[1]
    cells.obsm = {"X_pca": VECTORS, "X_umap": VECTORS[:, :2]}
    cells.write_h5ad(tmp_path / "a.h5ad")
    assert run(None, "auto", name="a.h5ad")[0][5] == {"id": "cell5", "cluster": str(TOPICS[5])}
    run(None, "auto", "-o", tmp_path / "out.h5ad", "--with", "support", name="a.h5ad")
    back = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert list(back.obs) == ["input_cluster", "cluster", "support"]
    assert back.obs["cluster"].cat.codes.tolist() == TOPICS
    assert ((back.X != cells.X).nnz, set(back.obsm)) == (0, {"X_pca", "X_umap"})
    run(CUSTOMERS.write_csv(), "auto", "--keep-columns", "-o", tmp_path / "table.h5ad")
    assert anndata.read_h5ad(tmp_path / "table.h5ad").obs["age"].tolist() == COLUMNS["age"]


def test_a_workbook_of_several_sheets_needs_one_named(run, tmp_path):
    save_workbook(tmp_path / "a.xlsx", {"Notes": [["hello"]], "Data": [["x", "y"], *X.tolist()]})
    assert "--sheet, as one of: Notes, Data" in run(None, name="a.xlsx")[1]
    assert labels_of(run(None, *JP, "--sheet", "data", name="a.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    "name",
    ["a.xlsx", "a.parquet", "a.feather", "a.jsonl", "a.npz", "a.npy", "a.arff", "a.vec", "a.csv"],
)
def test_a_damaged_file_is_refused_in_one_line(run, rng, name):
    for content in (b"", b"PK\3\4" + rng.bytes(500)):
        rows, message = run(content, name=name)
        assert (rows, name in message) == ([], True)


@pytest.mark.parametrize(("name", "known"), [("a.rds", "R's data"), ("a.zip", "an archive")])
def test_other_formats_are_named(run, name, known):
    assert f"{known} cannot be read" in run(b"\xff", name=name)[1]


def test_texts_stay_text_in_a_workbook_and_numbers_are_numbers(run, tmp_path):
    texts = ["=1+1", "{=A1}", "http://example.org", "007", "+49 30", "12345678901234567890"] * 10
    content = beside("=name,amount,day,x,y", [f"{text},1.5,2024-02-29" for text in texts])
    more = "--columns", "x,y", "--keep-columns", "-o"
    run(content, *JP, *more, tmp_path / "out.xlsx")
    head, *rows = (
        load_workbook(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert head == ["=name", "amount", "day", "cluster"]
    day = datetime.date(2024, 2, 29)
    assert rows == [[text, 1.5, day, label] for text, label in zip(texts, EXPECTED, strict=True)]
    run(content, *JP, *more, tmp_path / "out.parquet")
    assert list(map(list, pl.read_parquet(tmp_path / "out.parquet").rows())) == rows


@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet", "xlsx"])
def test_odd_columns_are_kept(run, tmp_path, ending):
    odd = {
        "key": [b"ab%d" % i for i in range(60)],
        "raw": [b"\xff\0"] * 60,
        "fine": pa.array([1] * 60, pa.timestamp("ns", "UTC")),
        "far": pa.array([4_000_000] * 60, pa.date32()),
        "tags": [["a", "b"]] * 60,
    }
    pq.write_table(pa.table(odd | {"x": X[:, 0], "y": X[:, 1]}), tmp_path / "a.parquet")
    out = tmp_path / f"out.{ending}"
    run(None, *JP, "--columns", "x,y", "--id", "key", "--keep-columns", "-o", out, name="a.parquet")
    if ending == "parquet":
        assert pq.read_table(out) == pa.table(odd | {"cluster": EXPECTED})
        return
    if ending == "xlsx":
        first = load_workbook(out).get_sheet_by_index(0, load_merged_cells=False).to_python()[1]
    else:
        first = pl.read_csv(
            out, separator="\t" if ending == "tsv" else ",", infer_schema=False
        ).row(0)
    assert list(first[:5]) == [
        "ab0",
        "ff00",
        "1970-01-01 00:00:00.000000001Z",
        "12921-08-18",
        '["a", "b"]',
    ]


def test_what_cannot_be_written_is_refused_before_the_work(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "cannot write" in run("", *JP, "-o", tmp_path / "x.sdf")[1]
    assert "needs TeX" in run("", *JP, "--plot", tmp_path / "p.pgf")[1]
    long = beside("note,x,y", ["a" * 40_000] * 60)
    assert "too long" in run(long, *JP, "--keep-columns", "-o", tmp_path / "x.xlsx")[1]
    save_parts(tmp_path / "parts")
    assert (
        "part of the input"
        in run(None, "auto", "-o", tmp_path / "parts/x.parquet", name="parts")[1]
    )


def test_map_columns_are_found_by_name(run):
    command = "dbscan", "--eps", 60_000, "--metric", "earth"
    expected = nnclust.dbscan(X, 60_000, metric="earth").tolist()
    assert labels_of(run(beside("floors,latitude,longitude", [3, 9] * 30), *command)) == expected
    swapped = "X,Y\n" + "".join(f"{y},{x}\n" for x, y in X.tolist())
    assert labels_of(run(swapped, *command)) == expected
    assert labels_of(run(CLEAN.replace("x,y", "a,b"), *command)) == expected
