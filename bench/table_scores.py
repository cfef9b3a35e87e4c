"""Scores mixed tables against their column `truth`, and times the encoding and each file format."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

import nnclust
from nnclust._search.reading import read_input
from nnclust.cli._arguments import parse
from nnclust.cli._reading.files import read_file
from scores import print_table, suite, wide

TARGETS = {"unaided": 0.43, "count": 0.47, "loss as frames": 0.01, "list column": 1.3}


def k_means(frame, count=None):
    """On standardised and one-hot columns; unaided, the best silhouette from 2 to 10."""
    numbers = frame.select_dtypes("number")
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    X = pd.get_dummies(frame.assign(**scaled)).to_numpy(float)
    found = [
        KMeans(k, n_init=4, random_state=0).fit_predict(X)
        for k in ([count] if count else range(2, 11))
    ]
    return max(
        found, key=lambda labels: silhouette_score(X, labels, sample_size=3000, random_state=0)
    )


def score_tables(folder):
    scores = {}
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        truth = frame.pop("truth")
        scores[path.stem] = [
            adjusted_rand_score(truth, method(frame, count))
            for count in (None, truth.nunique())
            for method in (nnclust.auto_cluster, k_means)
        ]
    scores["mean"] = np.mean(list(scores.values()), axis=0)
    header = [
        "table",
        f"unaided ({TARGETS['unaided']})",
        "k-means",
        f"count ({TARGETS['count']})",
        "k-means",
    ]
    print_table(header, ([name, *(f"{x:.3f}" for x in row)] for name, row in scores.items()))


def score_as_frames(name, sets):
    losses = {}
    for own, data in sets.items():
        if data.metric == "euclidean":
            model = nnclust.AutoCluster().fit(pd.DataFrame(data.X).add_prefix("x"))
            is_same = model.metric_ == "euclidean" and set(model.columns_.values()) == {"number"}
            losses[own] = (
                0
                if is_same
                else data.score(nnclust.auto_cluster(data.X)) - data.score(model.labels_)
            )
    changed = {own: round(loss, 2) for own, loss in losses.items() if loss}
    print(
        f"\n{name} loses {sum(losses.values()) / len(sets):.3f} as frames "
        f"({TARGETS['loss as frames']}): {changed}"
    )


def mixed_table(n):
    """20 columns, with six segments."""
    rng = np.random.default_rng(0)
    segment, columns = rng.integers(0, 6, n), {"id": np.arange(n)}
    for at, letter in enumerate("abcdefghijk"):
        values = (1.5 * rng.normal(size=6)[segment] + rng.normal(10, size=n)) * 10.0 ** (at % 5)
        columns[f"amount {letter}"] = np.where(rng.random(n) < 0.02, np.nan, values.round(2))
    for at, letter in enumerate("abcdef"):
        kinds = np.array([f"kind {i}" for i in range(3 + 2 * at)], object)
        usual, other = rng.choice(kinds, 6)[segment], rng.choice(kinds, n)
        columns[f"kind {letter}"] = np.where(rng.random(n) < 0.6, usual, other)
    columns["flag"] = rng.random(n) < 0.1 + segment / 8
    columns["day"] = np.datetime64("2020-01-01") + 100 * segment + rng.integers(0, 400, n)
    return pd.DataFrame(columns)


def seconds(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def time_formats(folder):
    frame, vectors = mixed_table(1_000_000), np.random.default_rng(0).random((200_000, 384), "f")
    print(f"\n1M x 20: encoded in {seconds(lambda: read_input(frame, None)):.2f} s, ", end="")
    print(f"and clustered in {seconds(lambda: nnclust.auto_cluster(frame)):.2f} s with that")
    lists = pa.table(
        {"v": pa.FixedSizeListArray.from_arrays(vectors.ravel(), 384).cast(pa.list_(pa.float32()))}
    )
    some = frame[:100_000]
    savers = {
        "1M.csv": lambda path: pa.csv.write_csv(pa.table(frame), path),
        "1M.parquet": frame.to_parquet,
        "1M.feather": frame.to_feather,
        "1M.jsonl": lambda path: frame.to_json(
            path, orient="records", lines=True, date_format="iso"
        ),
        "100k.xlsx": lambda path: some.to_excel(path, index=False),
        "200k lists.parquet": lambda path: pq.write_table(lists, path, row_group_size=20_000),
        "200k.npz": lambda path: np.savez(path, X=vectors),
        "50k.vec": lambda path: np.savetxt(
            path, np.c_[np.arange(50_000), vectors[:50_000]], "%.5g"
        ),
    }
    rows = []
    for name, save in savers.items():
        save(folder / name)
        options = parse(["auto", str(folder / name)])
        rows.append([name, f"{seconds(lambda: read_file(options, 'euclidean'), 2):.2f}"])  # noqa: B023
    own = seconds(lambda: pq.read_table(folder / "200k lists.parquet"))
    print_table(
        ["file", "seconds to rows"],
        [*rows, [f"pyarrow's read of the lists ({TARGETS['list column']}x)", f"{own:.2f}"]],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tables", "suite", "wide"):
        parser.add_argument(f"--{name}", type=Path, help="a folder of labelled sets")
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    if options.tables:
        score_tables(options.tables)
    for name, read in (("suite", suite), ("wide", wide)):
        if folder := getattr(options, name):
            score_as_frames(name, read(folder))
    if options.time:
        with tempfile.TemporaryDirectory() as folder:
            time_formats(Path(folder))


if __name__ == "__main__":
    main()
