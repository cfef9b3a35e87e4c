"""Jarvis-Patrick through the interfaces that sit on the function."""

import atexit
import subprocess
import sys
import tempfile

import numpy as np

from contenders import THREADS, contender


@contender("our estimator")
def estimator(X):
    from nnclust import JarvisPatrick

    return lambda: JarvisPatrick(20, 12, n_jobs=THREADS).fit(X)


@contender("our command line")
def command_line(X):
    folder = tempfile.TemporaryDirectory()
    np.savetxt(f"{folder.name}/in.csv", X, "%.17g", ",", header="x,y", comments="")
    command = [
        sys.executable,
        "-m",
        "nnclust",
        "jp",
        "in.csv",
        "-k20",
        "--kt=12",
        f"-j{THREADS}",
        "-oout.csv",
    ]
    return lambda: subprocess.run(command, cwd=folder.name, check=True, capture_output=True)


def on_workers(X):
    """One single-threaded worker process for each thread, with the rows already on them."""
    import dask.array as da
    from distributed import Client, wait

    client = Client(
        n_workers=THREADS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    atexit.register(client.close)
    chunks = client.scatter(np.array_split(X, 8))
    shapes = [part.shape for part in np.array_split(X, 8)]
    rows = da.concatenate(
        [da.from_delayed(*part, X.dtype) for part in zip(chunks, shapes, strict=True)]
    ).persist()
    wait(rows)
    return rows


@contender("our Dask auto_cluster")
def auto_cluster_on_dask(X):
    import nnclust.dask

    rows = on_workers(X)
    return lambda: nnclust.dask.auto_cluster(rows)


@contender("our Dask")
def on_dask(X, metric="euclidean"):
    import nnclust.dask

    rows = on_workers(X)
    rows = nnclust.PackedBits(rows) if metric == "tanimoto" else rows
    return lambda: nnclust.dask.jarvis_patrick(rows, 20, 12, metric=metric)
