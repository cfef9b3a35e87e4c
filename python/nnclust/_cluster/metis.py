"""Graph bisection by METIS, for Chameleon.

METIS runs in a process of its own. While it works it takes over its process's SIGTERM and SIGABRT,
cannot be interrupted, and keeps its random state in globals. A frozen or embedded program has no
interpreter to start, so there it runs in this process, one call at a time.
"""

import atexit
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

from .._extras import require
from . import metis_server

type Bisector = Callable[[NDArray[Any], NDArray[Any], NDArray[Any], float], NDArray[np.uint8]]


def _bisector(run: Callable[[list[NDArray[Any]], dict[str, int]], bytes]) -> Bisector:
    integers = require("pymetis", "metis", "chameleon").zero_copy_dtype()

    def bisect(starts: Any, indices: Any, weights: Any, least_share: float) -> NDArray[np.uint8]:
        options = {
            "ufactor": round(1000 * (1 - 2 * least_share)),  # the larger side over half, per mille
            "ncuts": 4 if len(starts) < 10_000 else 1,  # luck matters most in small graphs
            "seed": 0,
        }
        arrays = [np.asarray(array, integers) for array in (starts, indices, weights)]
        return np.frombuffer(run(arrays, options), np.uint8)

    return bisect


_turn = threading.Lock()


def _run_here(arrays: list[NDArray[Any]], options: dict[str, int]) -> bytes:
    with _turn:
        return metis_server.bisect(arrays[0], arrays[1], arrays[2], options)


def _has_interpreter() -> bool:
    """Otherwise `sys.executable` is the application, which would start again."""
    name = Path(sys.executable or "").name.lower()
    return not getattr(sys, "frozen", False) and bool(
        re.fullmatch(r"(python|pypy)[\d.]*[a-z]?(\.exe)?", name)
    )


class _Server:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", metis_server.__file__, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # out of reach of the signals that the program's group gets
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._answers = cast(IO[bytes], self.process.stdout)

    def run(self, arrays: list[NDArray[Any]], options: dict[str, int]) -> bytes:
        header = (arrays[0].dtype.char, [array.nbytes for array in arrays], options)
        vertices = len(arrays[0]) - 1
        with suppress(BrokenPipeError):
            self._requests.writelines([pickle.dumps(header), *(array.data for array in arrays)])
            self._requests.flush()
        sides = self._answers.read(vertices)
        if len(sides) < vertices:
            raise RuntimeError(
                f"the METIS process ended with status {self.process.wait()}; "
                "it may have run out of memory"
            )
        return sides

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
    if not _has_interpreter():
        yield _bisector(_run_here)
        return
    server = _take_server()
    try:
        yield _bisector(server.run)
    except BaseException:
        server.stop()
        raise
    _idle.append(server)
