"""SMILES and SD files, in Python and on the command line."""

import csv
import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem, DataStructs, RDConfig
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from scipy import sparse

import nnclust
from nnclust.cli import main

NCI = Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi"
SMILES = [line.split()[0] for line in NCI.read_text().splitlines()[:40]]
SMILES[3] = "C1CC"
NAMES = [f"compound {i}" for i in range(40)]
GOOD = [i for i in range(40) if i != 3]
VECTORS = GetMorganGenerator(radius=2).GetFingerprints(
    [Chem.MolFromSmiles(SMILES[i]) for i in GOOD]
)
LABELS = np.insert(nnclust.butina(VECTORS, 0.7), 3, -1).tolist()


def table(form, header=""):
    return header + "".join(
        form.format(smiles, name) + "\n" for smiles, name in zip(SMILES, NAMES, strict=True)
    )


def sd_file(between=""):
    blocks = [
        Chem.MolToMolBlock(Chem.MolFromSmiles(smiles) or Chem.MolFromSmiles("C"))
        for smiles in SMILES
    ]
    blocks[3] = (
        blocks[3].replace("  1  2  1", "  1  9  1").replace("  1  0  0  0  0", "  1  1  0  0  0", 1)
    )
    return "".join(
        f"{name}{block}> <Code>\nc{i}\n\n$$$$\n{between}"
        for i, (name, block) in enumerate(zip(NAMES, blocks, strict=True))
    )


FILES = {
    "plain.smi": table("{} {}"),
    "tabs.SMI": table("{}\t{}\t7.5").replace("\n", "\r\n"),
    "commented.smi": table("{}, {}\n", "\ufeff# my compounds\n"),
    "header.smi": table("{} {}", "My compounds\n\nSMILES Name\n"),
    "swapped.smiles": table("{1};{0}", "id;canonical_smiles\n"),
    "zipped.smi.gz": table("{}\t{}"),
    "plain.sdf": sd_file(),
    "padded.sdf": sd_file("\n"),
    "zipped.sdf.gz": sd_file().removesuffix("$$$$\n"),
}
TABLES = {
    "text.csv": table("{},{}", "SMILES,name\n"),
    "activities.csv": table("{1};5,2;{0}", "Assay 7\nname;pIC50;smiles\n"),
    "tabs.tsv": table("{1}\t{0}", "name\tCanonical SMILES\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(name):
        content = (FILES | TABLES)[name].encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return save


@pytest.fixture
def run(capsys):
    def call(*arguments):
        main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return call


@pytest.mark.parametrize("name", FILES)
def test_files_give_rdkits_fingerprints(saved, name):
    with pytest.warns(UserWarning, match="left out 1 that did not parse, from line"):
        molecules = nnclust.read_molecules(saved(name))
    assert np.array_equal(molecules, [list(vector) for vector in VECTORS])
    assert molecules.names.tolist() == [NAMES[i] for i in GOOD]
    lines = FILES[name].splitlines()
    assert all(
        own in lines[line - 1] for own, line in zip(molecules.names, molecules.lines, strict=True)
    )
    assert NAMES[3] in lines[molecules.unparsed[0][0] - 1]


def test_a_sequence_and_a_selection():
    with pytest.warns(UserWarning, match="position 1"):
        molecules = nnclust.read_molecules(["CCO", None, "CCN |$a;;$|", ""], 1, 100)
    some = pickle.loads(pickle.dumps(molecules))[::-1]
    assert (some.shape, some.lines.tolist(), molecules[0].names.tolist()) == (
        (2, 100),
        [2, 0],
        ["CCO"],
    )
    with pytest.raises(ValueError, match="no molecules that parse; the first text is 'aspirin'"):
        nnclust.read_molecules(["aspirin"])


@pytest.mark.parametrize("name", [*FILES, *TABLES])
def test_what_does_not_parse_keeps_its_place(saved, run, name):
    rows, notes = run("butina", saved(name), "-d", 0.7, *["--id", "name"] * (name in TABLES))
    assert [list(row.values()) for row in rows] == [
        [own, str(label)] for own, label in zip(NAMES, LABELS, strict=True)
    ]
    line = next(
        i for i, own in enumerate((FILES | TABLES)[name].splitlines(), 1) if NAMES[3] in own
    )
    assert f"in no cluster: line {line}:" in notes


def test_numbers_beside_smiles_stay_the_features_of_other_distances(saved, run):
    assert "add --smiles" in run("diameter", saved("activities.csv"), "-d", 0.7)[1]
    assert "Morgan" in run("diameter", saved("activities.csv"), "-d", 0.7, "--smiles")[1]
    assert "Morgan" in run("diameter", saved("text.csv"), "-d", 0.7)[1]


def test_centroids_picks_splits_and_new_compounds(saved, run):
    path, centroids = saved("plain.sdf"), nnclust.butina(VECTORS, 0.7, True)[1]
    more = "--with", "representative", "--keep-columns", "--predict", saved("plain.smi")
    rows, _ = run("butina", path, "-d", 0.7, *more)
    assert [row["smiles"] for row in rows] == SMILES
    assert [row["representative"] for row in rows] == [
        NAMES[GOOD[centroids[label]]] if label >= 0 else "" for label in LABELS
    ]
    rows, _ = run("maxmin", path, "-n", 6, "--first", 9, "--id", "code")
    assert rows == [
        {"Code": f"c{GOOD[i]}", "row": str(GOOD[i])} for i in nnclust.maxmin(VECTORS, 6, 8)
    ]
    rows, _ = run("split", path, "-d", 0.5)
    assert [i for i, row in enumerate(rows) if row["set"] == "test"] == [
        GOOD[i] for i in nnclust.split(VECTORS, 0.5)[1]
    ]
    assert rows[3]["set"] == ""


FEW = ["CCCCCCO", "CCCCCCCO", "Oc1ccccc1", "Cc1ccccc1O", "CCN", "CCCN"]


@pytest.mark.parametrize(
    "call",
    [
        nnclust.butina,
        nnclust.split,
        nnclust.dbscan,
        nnclust.fixed_diameter,
        nnclust.radius_neighbors,
        lambda X, distance, **options: nnclust.Index(X, **options).radius_neighbors(X, distance),
        lambda X, distance, **options: nnclust.knn(
            X, 2, queries=X, max_distance=distance, **options
        ),
    ],
)
def test_bits_with_a_distance_below_one_need_a_metric(call):
    bits = np.vstack([nnclust.read_molecules(FEW[:3]), nnclust.read_molecules(FEW[3:])])
    for X in (bits, bits.astype(bool), bits.astype(float).tolist(), sparse.csr_array(bits)):
        with pytest.raises(ValueError, match="metric='tanimoto'"):
            call(X, 0.35)
    assert call(bits, 0.35, metric="euclidean") is not None


def test_molecules_add_up():
    joined = nnclust.read_molecules(FEW[:2]) + nnclust.read_molecules(FEW[2:])
    assert joined.names.tolist() == FEW
    np.testing.assert_array_equal(joined.rows, nnclust.read_molecules(FEW).rows)
    for other, message in [({"radius": 3}, "radius 2 and of radius 3"), ({"bits": 64}, "64 bits")]:
        with pytest.raises(ValueError, match=message):
            joined + nnclust.read_molecules(FEW, **other)


def test_queries_of_another_radius_are_refused():
    library, queries = nnclust.read_molecules(FEW)[1:], nnclust.read_molecules(FEW, radius=3)
    for call in (nnclust.Butina().fit(library).predict, nnclust.Index(library).knn):
        with pytest.raises(ValueError, match="radius 2 and of radius 3"):
            call(queries[:2])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Canonical SMILES\nCCO\nCCN\n", ["", ""]),
        ("Canonical SMILES Name\nCCO a\nCCN b\n", ["a", "b"]),
        ("# Isomeric SMILES\nCCO a\nCCN b\n", ["a", "b"]),
        ("#id smiles\na CCO\nb CCN\n", ["a", "b"]),
        ('CCO,a,6.9\nCCN,"b, c",7.1\n', ["a", "b, c"]),
        ("CCO 1,2-a\nCCN smiles\n", ["1,2-a", "smiles"]),
        ("SMILES Name\nCCO |$a;b c;$| a\nCCN b\n", ["a", "b"]),
        ("Ligand SMILES\tName\nCCO\ta\nCCN\tb\n", ["a", "b"]),
    ],
)
def test_smiles_files_as_people_write_them(tmp_path, content, names):
    (tmp_path / "a.smi").write_text(content)
    molecules = nnclust.read_molecules(tmp_path / "a.smi")
    assert molecules.names.tolist() == names
    np.testing.assert_array_equal(molecules.rows, nnclust.read_molecules(["CCO", "CCN"]).rows)


def test_sd_files_as_programs_write_them(tmp_path, run):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO")).replace("M  END", "\nM  END")
    text = f"a{block}> <Maker>\nMüller\n \n> <IC50 (>10uM)>  (1)\n7.5\n\n$$$$\n"
    (tmp_path / "a.sdf").write_bytes(2 * text.encode("latin-1"))
    command = "butina", tmp_path / "a.sdf", "-d", 0.3
    assert run(*command, "--id", "IC50 (>10uM)")[0] == [{"IC50 (>10uM)": "7.5", "cluster": "0"}] * 2
    assert "--encoding" in run(*command, "--keep-columns")[1]
    assert run(*command, "--keep-columns", "--encoding", "latin-1")[0][0]["Maker"] == "Müller"


def records_in(path):
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rb") as file:
        return list(Chem.ForwardSDMolSupplier(file))


@pytest.mark.parametrize("name", ["plain.sdf", "padded.sdf", "zipped.sdf.gz"])
def test_an_sd_file_comes_back_with_its_clusters(saved, run, tmp_path, name):
    path = tmp_path / f"clustered-{name}"
    run("butina", saved(name), "-d", 0.7, "--with", "size", "-o", path)
    written = records_in(path)
    assert len(written) == len(NAMES)
    assert [Chem.MolToSmiles(written[i]) for i in GOOD] == [
        Chem.CanonSmiles(SMILES[i]) for i in GOOD
    ]
    assert [written[i].GetPropsAsDict() for i in GOOD] == [
        {"Code": f"c{i}", "cluster": LABELS[i], "size": LABELS.count(LABELS[i])} for i in GOOD
    ]


def test_an_sd_file_of_picks(saved, run, tmp_path):
    run("maxmin", saved("plain.sdf"), "-n", 6, "--first", 9, "-o", tmp_path / "picks.sdf")
    assert [one.GetProp("_Name") for one in records_in(tmp_path / "picks.sdf")] == [
        NAMES[GOOD[i]] for i in nnclust.maxmin(VECTORS, 6, 8)
    ]


def test_an_sd_file_loses_nothing_and_its_text_stays_text(run, tmp_path):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    first = f"a{block}> <Code>\n $$$$\n\n> <cluster>\nMüller\n\n$$$$\n"
    (tmp_path / "a.sdf").write_bytes(f"{first}b{block}".encode("latin-1"))
    more = "--id", "Code", "--with", "representative", "-o", tmp_path / "b.sdf"
    run("butina", tmp_path / "a.sdf", "-d", 0.3, *more)
    assert "> <input_cluster>\nMüller\n".encode("latin-1") in (tmp_path / "b.sdf").read_bytes()
    assert [
        (one.GetProp("cluster"), one.GetProp("representative").strip())
        for one in records_in(tmp_path / "b.sdf")
    ] == [("0", "$$$$")] * 2


def test_earlier_items_of_an_sd_file_are_kept_apart(run, tmp_path):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    (tmp_path / "a.sdf").write_text(f"a{block}> DT12\nunnamed\n\n$$$$\n" * 2)
    run("butina", tmp_path / "a.sdf", "-d", 0.3, "--with", "size", "-o", tmp_path / "b.sdf")
    assert "unnamed\n\n> <cluster>\n0\n" in (tmp_path / "b.sdf").read_text()
    again = (tmp_path / "b.sdf").read_text().replace("> DT12\nunnamed\n\n", "")  # for RDKit
    (tmp_path / "b.sdf").write_text(again)
    run("butina", tmp_path / "b.sdf", "-d", 0.3, "-o", tmp_path / "c.sdf")
    expected = {"input_cluster": 0, "input_size": 2, "cluster": 0}
    assert [one.GetPropsAsDict() for one in records_in(tmp_path / "c.sdf")] == [expected] * 2


def test_only_an_sd_file_is_written_as_one(saved, run, tmp_path):
    path = tmp_path / "b.sdf"
    assert "no SD file" in run("butina", saved("plain.smi"), "-d", 0.7, "-o", path)[1]
    assert "cannot write" in run("auto", saved("plain.sdf"), "--summary", path)[1]
    assert "cannot write" in run("sweep", saved("plain.sdf"), "-k", 5, "--kt", 2, "-o", path)[1]


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_table_with_smiles_is_its_molecules(tmp_path, run, separator):
    frame = pd.DataFrame({"compound": NAMES, "Ligand SMILES": SMILES, "pIC50": np.arange(40) / 7})
    frame.to_csv(tmp_path / "a.csv", sep=separator, index=False)
    expected = nnclust.auto_cluster(VECTORS).tolist()
    assert [int(row["cluster"]) for row in run("auto", tmp_path / "a.csv")[0]] == [
        *expected[:3],
        -1,
        *expected[3:],
    ]
    assert nnclust.auto_cluster(frame.drop(3)).tolist() == expected
    with pytest.raises(ValueError, match="row 3 is no molecule"):
        nnclust.auto_cluster(frame)
    rows, _ = run("folds", tmp_path / "a.csv", "-d", 0.5, "-n", 3, "--stratify", "pic50")
    folds = nnclust.folds(VECTORS, 0.5, 3, frame["pIC50"][GOOD])
    assert [row["fold"] for row in rows] == np.insert(folds.astype(str), 3, "").tolist()


def test_fps_and_rdkit_give_the_same_bits(tmp_path, run):
    lines = (f"{DataStructs.BitVectToFPSText(vector)}\t{i}\n" for i, vector in enumerate(VECTORS))
    (tmp_path / "a.fps").write_text("".join(lines))
    rows, _ = run("maxmin", tmp_path / "a.fps", "-n", 30)
    assert [int(row["row"]) for row in rows] == nnclust.maxmin(VECTORS, 30).tolist()


def test_a_salt_is_compared_as_its_parent():
    parents = ["NCc1ccccc1Cl"] * 3 + ["OC(=O)c1ccccc1Br"]
    salts = [
        "OC(=O)C(F)(F)F.NCc1ccccc1Cl",
        "[NH3+]Cc1ccccc1Cl.[Cl-]",
        "NCc1ccccc1Cl.Cc1ccc(cc1)S(=O)(=O)O",
        "[Na+].[O-]C(=O)c1ccccc1Br.O",
    ]
    expected = nnclust.read_molecules(parents).rows
    for source in (salts, list(map(Chem.MolFromSmiles, salts))):
        np.testing.assert_array_equal(nnclust.read_molecules(source).rows, expected)
        assert (nnclust.read_molecules(source, keep_salts=True).rows != expected).any(axis=1).all()


def test_rdkits_molecules_are_data():
    molecules = [Chem.MolFromSmiles(smiles) for smiles in SMILES]
    with pytest.raises(ValueError, match="row 3 is no molecule"):
        nnclust.butina(molecules, 0.7)
    model = nnclust.Butina(0.7).fit(pd.Series(molecules)[GOOD])
    assert model.labels_.tolist() == nnclust.butina(VECTORS, 0.7).tolist()
    assert model.predict(list(map(Chem.AddHs, molecules[:3]))).tolist() == LABELS[:3]
    frame = pd.DataFrame({"ROMol": molecules, "weight": np.arange(40) / 3}).iloc[GOOD]
    assert nnclust.butina(frame, 0.7).tolist() == model.labels_.tolist()


def test_chirality_is_an_option():
    mirrored = ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"]
    flat, chiral = (
        nnclust.read_molecules(mirrored),
        nnclust.read_molecules(mirrored, chirality=True),
    )
    assert (nnclust.butina(flat, 0).tolist(), nnclust.butina(chiral, 0).tolist()) == (
        [0, 0],
        [0, 1],
    )
    with pytest.raises(ValueError, match="with and without chirality"):
        nnclust.Index(chiral[:1]).knn(flat, 1)
