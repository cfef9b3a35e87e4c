"""Labelled data of our own making, to check the parameter-free method beyond any one suite.

Labels count from 1; 0 is noise.
"""

import numpy as np


def join(*parts, noise=0, rng=None):
    X = np.vstack(parts)
    labels = np.repeat(np.arange(1, len(parts) + 1), [len(part) for part in parts])
    if noise:
        X = np.vstack([X, rng.uniform(X.min(0), X.max(0), (noise, X.shape[1]))])
    return X, np.r_[labels, np.zeros(noise, int)]


def made_sets(seed=0):
    rng = np.random.default_rng(seed)

    def blob(n, centre, spread=1.0):
        return rng.normal(centre, spread, (n, len(centre)))

    def box(n, low, high):
        return rng.uniform(low, high, (n, len(low)))

    def arc(n, radius, blur, centre=(0, 0), turn=(0, 2 * np.pi), even=False):
        angle = np.linspace(*turn, n) if even else rng.uniform(*turn, n)
        length = radius(angle) if callable(radius) else radius
        return (length * np.array([np.cos(angle), np.sin(angle)])).T + blob(n, centre, blur)

    def spiral(n, phase, blur):
        return arc(n, lambda a: a - phase, blur, turn=(phase + 1, phase + 9), even=True)

    def moons(n, blur):
        return arc(n, 1, blur, turn=(0, np.pi)), arc(n, 1, blur, (1, 0.5), (np.pi, 2 * np.pi))

    def disc(n, centre):
        return arc(n, np.sqrt(rng.random(n)), 0, centre)

    def wave(n, height):
        x = rng.uniform(0, 12, n)
        return np.c_[x, np.sin(x) + height] + blob(n, (0, 0), 0.04)

    def lattice(side, gap, n):
        return [
            blob(n, gap * np.array(at) + rng.normal(0, 0.3, 2)) for at in np.ndindex(side, side)
        ]

    def flat(n, shift):
        return np.c_[arc(n, 1, 0.08, (shift, 0)), rng.normal(0, 0.08, n)]

    return {
        "one blob": join(blob(2000, (0, 0))),
        "one small blob": join(blob(150, (0, 0, 0))),
        "one blob, 20 columns": join(blob(1500, np.zeros(20))),
        "uniform square": join(box(3000, (0, 0), (1, 1))),
        "uniform cube": join(box(1000, (0, 0, 0), (1, 1, 1))),
        "uniform line": join(box(1000, (0,), (1,))),
        "one ring": join(arc(1000, 1, 0.02)),
        "moons": join(*moons(300, 0.08)),
        "noisy moons": join(*moons(1000, 0.08), noise=300, rng=rng),
        "nested rings": join(blob(200, (0, 0), 0.3), arc(500, 2, 0.12), arc(800, 3.5, 0.12)),
        "noisy rings": join(arc(1200, 2, 0.1), arc(1800, 3.3, 0.1), noise=400, rng=rng),
        "thin spirals": join(*(spiral(120, phase, 0.02) for phase in (0, 2.1, 4.2))),
        "waves": join(*(wave(500, height) for height in (0, 1, 2, 3))),
        "linked rings": join(flat(500, 0), flat(500, 1)[:, [0, 2, 1]]),
        "touching discs": join(disc(500, (0, 0)), disc(500, (2.03, 0))),
        "bridged discs": join(
            disc(600, (0, 0)), np.vstack([disc(600, (3, 0)), box(20, (1, 0), (2, 0.05))])
        ),
        "noisy bars": join(
            *(box(900, (0, y), (8, y + 1)) for y in (0, 1.6, 3.2, 4.8)), noise=400, rng=rng
        ),
        "dense in sparse": join(blob(300, (0, 0), 0.2), blob(300, (3, 0), 1)),
        "unbalanced": join(
            blob(3000, (0, 0)), blob(60, (6, 0), 0.5), blob(200, (0, 7)), blob(30, (7, 7), 0.6)
        ),
        "varied spreads": join(*(blob(300, (x, 0), s) for x, s in ((0, 0.3), (3.5, 0.8), (11, 2)))),
        "stretched": join(*(blob(300, (0, y), (3, 0.4)) for y in (0, 2.2, 4.4))),
        "16 blobs": join(*lattice(4, 5.5, 150)),
        "16 overlapping": join(*lattice(4, 4, 300)),
        "49 small blobs": join(*lattice(7, 6, 40)),
        "3 tiny blobs": join(blob(30, (0, 0)), blob(30, (6, 0)), blob(30, (3, 6))),
        "blobs in noise": join(*lattice(3, 9, 150), noise=600, rng=rng),
        "8 columns": join(*(blob(n, rng.normal(0, 1.8, 8)) for n in (60, 100, 200, 300, 400))),
        "50 columns": join(*(blob(200, rng.normal(0, 0.7, 50)) for _ in range(6))),
    }
