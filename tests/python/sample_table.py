"""One small table as CSV text, and its labels, for the tests of the command line."""

import nnclust
from support import make

X = make("blobs", 60, 2).round(4)
LINES = [f"{x},{y}" for x, y in X.tolist()]
CLEAN = "x,y\n" + "".join(f"{line}\n" for line in LINES)
BODY = CLEAN.partition("\n")[2]
EXPECTED = nnclust.jarvis_patrick(X, 6, 4).tolist()
JP = ["jp", "-k", "6", "--kt", "4"]


def beside(header, cells):
    """The table under this header, with `cells` as a first column."""
    return (
        header
        + "\n"
        + "".join(f"{cell},{line}\n" for cell, line in zip(cells, LINES, strict=False))
    )


def labels_of(result):
    return [int(row["cluster"]) for row in result[0]]
