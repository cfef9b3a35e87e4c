"""How the command line reads files, and what it says of those that it cannot read."""

import gzip

import numpy as np
import polars as pl
import pytest
from sample_table import BODY, CLEAN, EXPECTED, JP, X, beside, labels_of

import nnclust
from nnclust.cli._reading.fps import parse_fps


def european(text):
    return text.replace(",", ";").replace(".", ",")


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
    "title above tabs": "My points\n" + CLEAN.replace(",", "\t"),
    "a rule under the header": "x,y\n-,-----\n" + BODY,
    "as psql prints it": " x | y\n----+----\n" + BODY.replace(",", " | "),
    "as sqlite3 prints it": "x     y\n----  ----\n" + BODY.replace(",", "  "),
    "Markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in ["x,y", ":---,---:", *BODY.split()]
    ),
    "bars": CLEAN.replace(",", "|"),
    "padded title": "My points,\n,\n" + CLEAN,
    "title with commas": "Points, as measured, in 2020\n" + european(CLEAN),
    "blank lines": CLEAN.replace("\n", "\n\n  \n"),
    "empty rows at the end": CLEAN + ",\n,\n",
    "aligned": "".join("{:>9} {:>9}  \n".format(*line.split(",")) for line in CLEAN.split()),
    "aligned, decimal commas": european(BODY).replace(";", "   "),
    "aligned by tabs": "x\ty\n" + BODY.replace(",", "\t\t"),
    "aligned, with quoted text": beside("name,x,y", ['"New York"'] * 60).replace(",", "  "),
    "comments": '# made in 2020, by "us\n% 60 2\n@ legend on\n\n' + CLEAN,
    "comments, no header": "# 60 2\n#1.5,2.5\n" + BODY,
    "names that start like comments": "% water,% salt\n" + BODY,
    "rows that start like comments": beside("", ["#1", "@b", *(f"c{i}" for i in range(58))]),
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
    "text column": beside("name,x,y", ['"a,\nb"', "#1", *(f"it's {i}" for i in range(58))]),
}


@pytest.mark.parametrize("first", ["---,+\n+,---\n", "---,---\n", "---,\n"])
def test_dashes_that_are_values_stay_a_row(run, first):
    rows, _ = run("g,h\n" + first + "---,++\n+,--\n++,+\n" * 20, "auto")
    assert len(rows) == 60 + first.count("\n")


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
        (CLEAN + "\n1.5,oops\n", "line 63, column 'y' is 'oops'"),
        (CLEAN + "inf,2\n", "line 62, column 'x' is 'inf'"),
        (european(CLEAN) + "1.25;2\n", "line 62, column 'x' is '1.25'"),
        ("x;y\n" + "1.234;5\n" * 9, "--decimal"),
        ("a|b;c\n" + "1|2;3\n" * 9, "--separator"),
        (BODY.replace(",", " ").replace("\n", " as seen\n", 3), "line 1 has 4 cells"),
        ("a,b\n" + "b,b\na,a\n" * 9, "--header or --no-header"),
        ("x\ty\n" + "1,234\t5\n" * 9, "--decimal"),
        ("0,1\n" + BODY, "--header or --no-header"),
        ("nan,nan\n" + BODY, "--header or --no-header"),
        ("oops,2.5\n" + BODY, "--header or --no-header"),
        ("x\n" + "1,5\n7,25\n" * 9, "too few names"),
        (CLEAN.replace("x", "é").encode("latin-1"), "--encoding"),
        ("a,b\nc,d\n", "none of the columns"),
        (CLEAN + "{},{}\n".format(*X.sum(axis=0)), "line 62 is the sum"),
        ("x,y\n", "no rows"),
        (beside("sample,400,410,420", ["a,1.5"] * 60), "--header or --no-header"),
        (beside("n,x,y", range(60)) + "Source: ONS\n", "line 62 ('Source: ONS') looks like a note"),
        ("x,y\n,\n" + BODY, "line 2 has no values"),
        (CLEAN + ",\n" + BODY, "line 62 has no values"),
        ('x\n1.5\n""\n2.5\n', "line 3 has no values"),
        (CLEAN + BODY * 50 + "1,5,2\n", "line 3062 has 3 cells"),
        (CLEAN + "1,5,2\n", "line 62 has 3 cells"),
        ("x y z\n" + "1.5  2  3\n" * 9 + "1.5     3\n", "line 11"),
        ("n x y\n" + "a  2.5  3\n" * 9 + "a 11  2  3\n", "line 11 has 4 cells"),
        ("sepal length  sepal width\n" + BODY.replace(",", "  "), "has 4 columns"),
        ("x,y,note\n" + BODY.replace("\n", ',"a\n', 1), "line 2 has a quote that is not closed"),
        ("id,label\n" + "7,1\n" * 9, "--columns"),
        ("", "empty"),
        ("x,y\n1,2.5\n3,4\n", "k=6 does not fit 2 rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_errors_name_the_cause(run, content, message):
    rows, err = run(content)
    assert not rows
    assert message in err


@pytest.mark.parametrize("row", ["1.5,", "1.5", "1.5,n/a", "1.5,None", "1.5,#N/A"])
def test_a_gap_is_a_missing_value_unless_distances_are_in_the_files_units(run, row):
    expected = nnclust.jarvis_patrick(
        pl.DataFrame([*X.tolist(), [1.5, None]], ["x", "y"], orient="row"), 6, 4
    )
    assert labels_of(run(f"{CLEAN}{row}\n")) == expected.tolist()
    assert "line 62, column 'y' is missing" in run(f"{CLEAN}{row}\n", "dbscan", "--eps", 1)[1]


@pytest.mark.parametrize(
    ("form", "marks"), [('"${:,.2f}",{}', ",."), ("{:,.2f} €;{}", ".,"), ("{:,.2f};{}", " ,")]
)
def test_amounts_are_numbers(run, form, marks):
    amounts = (X * 1000).round(2)
    lines = [form.format(*row).translate(str.maketrans(",.", marks)) for row in amounts.tolist()]
    assert labels_of(run("\n".join(lines))) == nnclust.jarvis_patrick(amounts, 6, 4).tolist()


def test_a_first_row_with_gaps_is_a_row(run):
    assert len(run("p,,,1\n" + beside("", [f"p{i},{i % 3}" for i in range(60)])[1:])[0]) == 61


def test_a_separator_can_be_named(run):
    assert labels_of(run(CLEAN.replace(",", ":"), *JP, "--separator", ":")) == EXPECTED


def test_columns_and_ids(run):
    ids = ["007", "=1+1", "@x", "-3", 'a "b", c', *"é" * 55]
    quoted = ['"' + text.replace('"', '""') + '"' for text in ids]
    result = run(beside("Name,x,y", quoted), *JP, "--id", "name", "--columns", "X,y")
    assert [row["Name"] for row in result[0]] == ["007", "'=1+1", "'@x", *ids[3:]]
    assert labels_of(result) == EXPECTED
    assert "columns used: x, y" in result[1]
    assert "no column 'z'; the columns are x, y" in run(CLEAN, *JP, "--columns", "z")[1]


def test_aligned_columns_keep_their_names(run):
    rows = "".join(f"{x}  {i % 7}  {y}\n" for i, (x, y) in enumerate(X.tolist()))
    for header in ("x y z\n", "# x y z\n", "#x   y   z\n"):
        assert labels_of(run(header + rows, *JP, "--columns", "x,z")) == EXPECTED
    assert labels_of(run("# " + CLEAN, *JP, "--columns", "x,y")) == EXPECTED


def test_labels_are_left_out_unless_asked_for(run):
    table = beside("class,x,y", [0, 900] * 30)
    assert "left out, label: class" in run(table)[1]
    assert "scaled number: class, x" in run(table, *JP, "--columns", "class,x")[1]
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
    assert labels_of(run(None, *JP, "--metric", "l2", name="a.parquet")) == expected
    assert labels_of(run(frame.write_csv(), *JP, "--metric", "l2")) == expected
    assert labels_of(run(frame.write_csv())) == nnclust.jarvis_patrick(frame, 6, 4).tolist()


def test_a_missing_parquet_cell_is_named(run, tmp_path):
    pl.DataFrame({"x": [1.5, None, 3], "y": [1, 2, 7]}).write_parquet(tmp_path / "a.parquet")
    assert "row 2, column 'x' is missing" in run(None, "dbscan", "--eps", 1, name="a.parquet")[1]


def test_damaged_gzip_is_refused(run):
    whole = gzip.compress((CLEAN + BODY * 500).encode())
    assert "CRC" in run(whole[:-8] + bytes(4) + whole[-4:], name="a.csv.gz")[1]
    assert "ended before" in run(whole[:-20], name="a.csv.gz")[1]


def test_fps(run, rng):
    rows = rng.integers(0, 256, (30, 4), dtype=np.uint8)
    text = "#FPS1\n#num_bits=32\n" + "".join(
        f"{row.tobytes().hex()}\tmol {i}\textra\r\n" for i, row in enumerate(rows)
    )
    result = run(gzip.compress(text.encode()), name="a.fps.gz")
    assert (
        labels_of(result)
        == nnclust.jarvis_patrick(
            np.unpackbits(rows, 1, bitorder="little"), 6, 4, metric="tanimoto"
        ).tolist()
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
