"""The forces of docs/seeing.md, from every vertex and not a sample, in plain NumPy."""

import numpy as np

from .leiden import affinities


def layout(lists, k, steps=300):
    """From the principal coordinates of the shortest paths, with no groups."""
    n = len(lists)
    weights, paths = np.zeros((n, n)), np.where(np.eye(n), 0, np.inf)
    for (i, j), (weight, _) in affinities(lists, k).items():
        weights[i, j], paths[i, j] = weight, lists[i].get(j) or lists[j][i]
    weights /= np.sqrt(np.outer(weights.sum(1), weights.sum(1)))
    for via in range(n):
        paths = np.minimum(paths, paths[:, via, None] + paths[via])
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(
        -centring @ np.minimum(paths, 1.5 * paths[paths < np.inf].max()) ** 2 @ centring
    )
    start = vectors[:, -2:] * np.sqrt(values[-2:])
    start *= 0.6 * n**0.25 / np.sqrt((start**2).sum(1).mean())

    charges = 1.5 * (weights.sum(1) + weights.sum(1).mean())[:, None]
    places, momentum, square = start, 0, 0
    for step in range(1, steps + 1):
        apart = places[:, None] - places
        squared = (apart**2).sum(2, keepdims=True)
        pull = -(weights[..., None] * apart / (1 + squared)).sum(1)
        push = (apart / ((squared + 0.01) * (squared + 1))).mean(1) + 1.8e-4 * (start - places)
        force = pull + charges * push
        momentum = momentum / 2 + force / 2
        square = 0.9 * square + 0.1 * (force**2).sum(1, keepdims=True)
        stride = momentum / (1 - 0.5**step) / np.sqrt(square / (1 - 0.9**step))
        places = places + 0.7 * (1 - (step - 1) / steps) * stride
    return places
