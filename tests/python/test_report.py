"""What a report holds, and how it behaves in a real browser."""

import base64
import gzip
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import nnclust
from nnclust._report import content
from support import customers, gaussian_classes, skip_without_h5py

COLUMNS, TRUTH = customers(400)
CUSTOMERS = pd.DataFrame(COLUMNS)
ATTACK = '</script><img src=x onerror="document.title=1"> <a href="http://example.org">$x</a>'


def data_of(path):
    packed = re.search(r'type="text/plain">(.*?)<', path.read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def written(tmp_path):
    def write(X, labels, table=None, **options):
        nnclust.report(X, labels, tmp_path / "r.html", table, **options)
        return data_of(tmp_path / "r.html")

    return write


def test_it_holds_the_clusters_and_only_the_columns_that_it_shows(written, rng):
    model = nnclust.AutoCluster().fit(CUSTOMERS)
    secrets = {f"private {letter}": rng.random(400) for letter in "abcdefgh"}
    data = written(CUSTOMERS, model, CUSTOMERS.assign(**secrets))
    assert [one["name"] for one in data["clusters"]] == nnclust.describe(CUSTOMERS, model.labels_)[
        "name"
    ].tolist()
    assert [one["support"] for one in data["clusters"]] == model.support_.round(2).tolist()
    assert all(
        model.labels_[one["typical"]].tolist() == [at] * 5
        for at, one in enumerate(data["clusters"])
    )
    names = [column["name"] for column in data["columns"]]
    assert (len(names), set(names) > set(CUSTOMERS)) == (10, True)
    assert "private h" not in json.dumps(data)
    for row, part in enumerate(data["part"]):
        assert part < 0 or data["parts"][part]["cluster"] == model.labels_[row]


@pytest.mark.parametrize(
    ("form", "metric"),
    [(np.array, None), (sparse.csr_array, "cosine"), (nnclust.knn, None), (pdist, "precomputed")],
)
def test_a_sample_keeps_the_small_clusters(written, monkeypatch, form, metric):
    monkeypatch.setattr(content, "MOST_ROWS", 200)
    X, labels = gaussian_classes(3, 300, 8, 2)
    labels[:6], labels[6:20] = 7, -1
    data = written(form(X), labels, [f"text {i}" for i in range(900)], metric=metric)
    assert (data["total"], len(data["x"]), data["noise"]) == (900, 200, 14)
    assert data["rows"][:6] == list(range(6))
    assert data["columns"][0]["cells"] == [f"text {row}" for row in data["rows"]]


def test_places_are_a_map(written):
    data = written(np.array([[59.0, 10], [61, 25], [60, 11]]), [0, 1, 0], metric="earth")
    assert (data["x"], data["aspect"]) == ([10, 25, 11], pytest.approx(2))


def test_cells_come_with_their_genes(written):
    skip_without_h5py()
    import scanpy as sc

    cells = sc.datasets.pbmc68k_reduced()
    data = written(cells, cells.obs["bulk_labels"])
    np.testing.assert_allclose(data["x"], cells.obsm["X_umap"][:, 0], atol=1e-3)
    assert (data["areNamed"], "CD79A" in json.dumps(data["clusters"])) == (True, True)


def test_mistakes_are_refused_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "data.csv").write_text("precious")
    with pytest.raises(ValueError, match=r"ends in \.html"):
        nnclust.report(CUSTOMERS, TRUTH, tmp_path / "data.csv")
    with pytest.raises(ValueError, match="2 labels for 400 rows"):
        nnclust.report(CUSTOMERS, [0, 1], tmp_path / "r.html")
    with pytest.raises(ValueError, match="not fitted"):
        nnclust.report(CUSTOMERS, nnclust.AutoCluster(), tmp_path / "r.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    "command",
    [["auto"], ["dbscan", "--eps", 1, "--metric", "mixed"], ["jp", "--columns", "age,joined"]],
)
def test_the_command_line_writes_one(run, tmp_path, command):
    rows, _ = run(CUSTOMERS.to_csv(index=False), *command, "--report", tmp_path / "r.html")
    data = data_of(tmp_path / "r.html")
    assert data["cluster"] == [int(row["cluster"]) for row in rows]
    assert "metric: mixed" in data["notes"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Debian's chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def opened(browser, tmp_path):
    """Opens r.html. It must raise no error, and ask for nothing else."""
    faults, page = [], browser.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda asked: asked.url.endswith("/r.html") or faults.append(asked.url))

    def open_page(width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "r.html").as_uri())
        page.wait_for_selector("body[data-state=ready]", timeout=90_000)
        return page

    yield open_page
    page.close()
    assert faults == []


def hover_over(page, row):
    page.locator("#names").evaluate("names => { names.style.display = 'none' }")
    x, y = page.evaluate(
        """async row => {
          const { x, y } = await readData(), plot = document.getElementById("map");
          const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
          const place = (axis, value) => axis._offset + axis.l2p(value);
          return [box.x + place(xaxis, x[row]), box.y + place(yaxis, y[row])];
        }""",
        row,
    )
    page.mouse.move(x, y)
    return page.wait_for_selector("#tip .row")


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 390])
def test_a_cluster_opens_and_search_finds(opened, tmp_path, width):
    model = nnclust.AutoCluster().fit(CUSTOMERS)
    nnclust.report(CUSTOMERS, model, tmp_path / "r.html")
    page = opened(width)
    assert page.inner_text("#summary") == "400 rows in 4 clusters."
    assert page.locator("#names button").count() >= 3
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert "called about order" in hover_over(page, 7).inner_text()
    page.locator(".entry", has_text="high income").click()
    assert "plan is gold" in page.inner_text("#panel")
    assert (page.locator(".entry").count() > 1, page.locator("#panel .row").count()) == (True, 5)
    page.fill("#search", str(COLUMNS["Customer No"][7]))
    page.locator("#panel").get_by_text("row 7 ·").click()
    assert f"Cluster {model.labels_[7]} ·" in page.inner_text("#panel")
    page.fill("#search", "HIGH income")
    page.get_by_text("1 cluster").wait_for()


@pytest.mark.slow
def test_users_text_stays_text(opened, tmp_path):
    X, truth = gaussian_classes(2, 30, 2, 3)
    table = pd.DataFrame(
        {
            f"{ATTACK}!": np.where(truth, ATTACK, "plain"),
            "note": [f"{ATTACK} {i}" for i in range(60)],
        }
    )
    points = pd.DataFrame(X, columns=[ATTACK, "y"])
    nnclust.report(
        points, np.where(truth, ATTACK, "other"), tmp_path / "r.html", table, title=ATTACK
    )
    page = opened()
    assert ATTACK in hover_over(page, 3).inner_text()
    page.locator(".entry", has_text="script").first.click()
    assert (page.title(), page.inner_text("h2"), page.text_content(".xtitle")) == (ATTACK,) * 3
    assert page.locator("img, a[href]").count() == 0


@pytest.mark.slow
def test_a_molecule_is_drawn(opened, run, tmp_path):
    lines = [f"{'C' * n}{end} m{n}{end[0]}" for n in range(1, 12) for end in ("O", "c1ccncc1")]
    run("\n".join(["C1CC typo", *lines]), "auto", "--report", tmp_path / "r.html", name="a.smi")
    tip = hover_over(opened(), 0)
    assert tip.query_selector("svg path").get_attribute("d")
    assert tip.query_selector("svg text").text_content() in ("OH", "N")


def test_rows_keep_their_numbers_after_a_molecule_that_does_not_parse(run, tmp_path):
    smiles = ["CCO", "C1CC", *("C" * n + "N" for n in range(1, 9))]
    run("\n".join(smiles), "auto", "--report", tmp_path / "r.html", name="a.smi")
    data = data_of(tmp_path / "r.html")
    assert data["rows"] == [0, *range(2, 10)]
    assert "did not parse: 1 of" in data["notes"][-1]
