"""Records what pynndescent and scanpy return. Both compile for a minute on first use."""

from pathlib import Path

import numpy as np
import scanpy
from pynndescent import NNDescent
from scipy import sparse

folder = Path(__file__).parent
X = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1, dtype=np.float32)

indices, distances = NNDescent(X, n_neighbors=11, random_state=0).neighbor_graph
np.savez_compressed(folder / "pynndescent.npz", indices=indices, distances=distances)

cells = scanpy.AnnData(X)
scanpy.pp.neighbors(cells, n_neighbors=11, use_rep="X")
sparse.save_npz(folder / "scanpy.npz", cells.obsp["distances"])
