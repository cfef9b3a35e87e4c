"""Graph bisection by METIS, for Chameleon.

METIS runs in a process of its own. While it works it takes over its process's SIGTERM and SIGABRT,
cannot be interrupted, and keeps its random state in globals.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

from ._extras import require

type Bisector = Callable[[NDArray[Any], NDArray[Any], NDArray[Any], float], NDArray[np.uint8]]


class _Server:
    def __init__(self) -> None:
        pymetis = require("pymetis", "metis", "chameleon")
        self._integers = pymetis.zero_copy_dtype()
        script = Path(__file__).with_name("_metis_server.py")
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", script, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # out of reach of the signals that the program's group gets
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._answers = cast(IO[bytes], self.process.stdout)

    def bisect(
        self, starts: NDArray[Any], indices: NDArray[Any], weights: NDArray[Any], least_share: float
    ) -> NDArray[np.uint8]:
        arrays = [np.asarray(array, self._integers) for array in (starts, indices, weights)]
        options = {
            "ufactor": round(1000 * (1 - 2 * least_share)),  # the larger side over half, per mille
            "ncuts": 4 if len(starts) < 10_000 else 1,  # luck matters most in small graphs
            "seed": 0,
        }
        header = (self._integers.char, [array.nbytes for array in arrays], options)
        with suppress(BrokenPipeError):
            self._requests.writelines([pickle.dumps(header), *(array.data for array in arrays)])
            self._requests.flush()
        sides = self._answers.read(len(starts) - 1)
        if len(sides) < len(starts) - 1:
            raise RuntimeError(
                f"the METIS process ended with status {self.process.wait()}; "
                "it may have run out of memory"
            )
        return np.frombuffer(sides, np.uint8)

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


_idle: list[_Server] = []


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    # Polling finds that they are not this process's children, so that stopping only closes pipes.
    os.register_at_fork(after_in_child=_stop_idle)


def _take_server() -> _Server:
    with suppress(IndexError):
        while (server := _idle.pop()).process.poll() is not None:
            server.stop()
        return server
    return _Server()


@contextmanager
def metis_bisector() -> Iterator[Bisector]:
    """A server is kept for the next call, since starting one takes longer than a small job."""
    server = _take_server()
    try:
        yield server.bisect
    except BaseException:
        server.stop()
        raise
    _idle.append(server)
