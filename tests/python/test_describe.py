import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from rdkit import Chem
from scipy import sparse

import nnclust
from nnclust import describe
from reference.markers import markers as reference_markers
from support import customers, skip_without_h5py


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_is_described_in_its_own_units(rng, frame):
    columns, truth = customers(800)
    columns |= {"height": rng.normal(170, 9, 800), "colour": rng.choice(["red", "blue"], 800)}
    found = describe(frame(columns), np.array(["young", "family", "old", "rich"])[truth])
    assert found[["cluster", "size"]].tolist()[2] == ("rich", (truth == 3).sum())
    assert {"high income", "plan gold"} <= set(found["name"][2].split(", "))
    incomes = pd.Series(columns["income"])
    own, usual = (f"{some.median():,.0f}" for some in (incomes[truth == 3], incomes))
    assert f"high income: median {own} against {usual} overall" in found["traits"][2]
    said = " ".join(trait for traits in found["traits"] for trait in traits)
    assert "joined later: median 202" in said
    assert "not member: " in said
    assert not any(word in said for word in ("height", "colour", "Customer", "order"))


def test_a_middle_group_and_durations(rng):
    labels = np.repeat([0, 1, 2], 50)
    found = describe(
        pd.DataFrame({"wait": pd.to_timedelta(10 * labels + rng.random(150), "h")}), labels
    )
    assert found["name"].tolist() == ["low wait", "mid wait", "high wait"]
    assert found["traits"][1][0].startswith("mid wait: mostly 10.1 hours to 1")


def test_chance_names_nothing(rng):
    table = pd.DataFrame(rng.normal(size=(600, 30))).assign(kind=rng.choice(list("abcdef"), 600))
    texts = [" ".join(f"word{n}" for n in rng.zipf(1.3, 20) % 999) for _ in range(600)]
    for source in (table, texts, rng.poisson(1, (600, 300))):
        assert set(describe(source, rng.integers(0, 6, 600))["name"]) == {"nothing stands out"}
        assert describe(source, np.zeros(600, int))["traits"].tolist() == [()]
        assert len(describe(source, np.full(600, -1))) == 0


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pl.Series, pa.array])
def test_texts_are_named_by_their_distinctive_words(form):
    topics = [
        "The BANK, and its loans: report {}",
        "Das Öl und die Preise. Report {}",
        "报告 猫 report {}",
    ]
    texts = [topic.format(i) for topic in topics for i in range(30)]
    found = describe(form(texts), np.repeat([0, 1, 2], 30))
    assert found["name"][0] == "bank, loans"
    assert found["traits"][0][0] == "“bank”: 100% against 0%"
    assert "“öl”: 100% against 0%" in found["traits"][1]
    assert "猫" in found["name"][2]


@pytest.mark.parametrize("form", [np.array, np.float32, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize("seed", range(2))
def test_markers_equal_the_reference(form, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-1, 4, 400)
    X = rng.poisson(rng.gamma(0.5, 2, (5, 150))[labels]).astype(float)
    for cluster, traits in enumerate(describe(form(X), labels)["traits"]):
        expected = reference_markers(X.tolist(), (labels == cluster).tolist())[:8]
        assert [trait.partition(":")[0] for trait in traits] == expected


def test_cells_are_named_by_their_genes():
    skip_without_h5py()
    import scanpy as sc

    cells = sc.datasets.pbmc68k_reduced()
    names = dict(describe(cells, cells.obs["bulk_labels"])[["cluster", "name"]].tolist())
    assert "CD79A" in names["CD19+ B"]
    assert "GNLY" in names["CD56+ NK"]


def test_molecules_are_named_by_their_groups_and_core():
    tails = ["C", "CC", "OCC", "CC(C)C", "NCC", "ClCC"]
    smiles = [
        form.format(tail) for form in ("{}NS(=O)(=O)c1ccncc1", "{}OC(=O)c1cccs1") for tail in tails
    ]
    for source in (
        nnclust.read_molecules(smiles),
        list(map(Chem.MolFromSmiles, smiles)),
        pd.DataFrame({"smiles": smiles}),
    ):
        found = describe(source, np.repeat([0, 1], 6))
        assert [set(name.split(", ")) for name in found["name"]] == [
            {"pyridine", "sulfonamide"},
            {"thiophene", "ester"},
        ]
        core = Chem.MolFromSmiles(found["traits"][1][0].split()[1].rstrip(":"))
        assert core.HasSubstructMatch(Chem.MolFromSmiles("O=Cc1cccs1"))
    with pytest.raises(TypeError, match="fingerprints alone"):
        describe(nnclust.PackedBits(np.zeros((2, 8), np.uint8)), [0, 1])


def test_the_rows_must_match_the_labels():
    with pytest.raises(ValueError, match="2 labels for 3 rows"):
        describe(["a", "b", "c"], [0, 1])


def test_censored_values_count_in_the_median():
    weak = [*map(str, range(4000, 10_000, 200)), *[">10000"] * 20]
    table = pa.table({"IC50": [*weak, *map(str, range(1, 101))]})
    traits = describe(table, [0] * 50 + [1] * 100)["traits"][0]
    assert traits[0].startswith("high IC50: median 8900 against")
