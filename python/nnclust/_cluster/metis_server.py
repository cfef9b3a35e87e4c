"""The script that `metis` runs: it bisects graphs until its input closes.

Its arguments are the caller's ``sys.path``. It does without NumPy, so as to start quickly.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import Any


def bisect(starts: Any, indices: Any, weights: Any, options: dict[str, int]) -> bytes:
    import pymetis

    graph = pymetis.CSRAdjacency(starts, indices)
    _, sides = pymetis.part_graph(2, graph, eweights=weights, options=pymetis.Options(**options))
    return bytes(iter(sides))


def serve() -> None:
    if hasattr(signal, "pthread_sigmask"):  # batch systems signal every process of a job
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGINT])
    requests, answers = sys.stdin.buffer, os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # METIS prints its warnings there
    with suppress(EOFError, BrokenPipeError), open(answers, "wb") as out:
        while True:
            code, sizes, options = pickle.load(requests)
            parts = [requests.read(size) for size in sizes]
            if list(map(len, parts)) != sizes:
                return
            starts, indices, weights = (memoryview(part).cast(code) for part in parts)
            out.write(bisect(starts, indices, weights, options))
            out.flush()


if __name__ == "__main__":
    sys.path[:] = sys.argv[1:]
    serve()
