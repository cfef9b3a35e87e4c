"""How many threads `n_jobs` stands for."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from . import _core
from ._parameters import whole


def thread_count(n_jobs: int | None) -> int:
    """-1 is every core that this process may use, -2 all but one, and so on."""
    threads = 1 if n_jobs is None else whole("n_jobs", n_jobs)
    if threads >= 0:
        return threads
    return max(min(_core.allowed_cores(), _share()) + 1 + threads, 1)


@cache
def _share() -> int:
    """OMP_NUM_THREADS is how joblib, Dask and batch systems tell a worker its share.

    A local Dask cluster sets it for its workers by changing the user's own process. That process
    goes by the value from before.
    """
    environment: Mapping[str, str] = os.environ
    processes = sys.modules.get("multiprocessing")
    is_client = "distributed" in sys.modules and processes and not processes.parent_process()
    if is_client and _is_dasks(environment):
        earlier = (_AT_IMPORT, _starting_environment())
        environment = next((one for one in earlier if not _is_dasks(one)), {})
    share = environment.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(share) if share.isdecimal() and int(share) > 0 else sys.maxsize


def _is_dasks(environment: Mapping[str, str]) -> bool:
    """By the defaults of its ``distributed.nanny.pre-spawn-environ``."""
    marks = ("MALLOC_TRIM_THRESHOLD_", "OMP_NUM_THREADS")
    return [environment.get(name) for name in marks] == ["65536", "1"]


def _starting_environment() -> dict[str, str]:
    path = Path("/proc/self/environ")
    entries = os.fsdecode(path.read_bytes()).split("\0") if path.exists() else []
    return dict(entry.partition("=")[::2] for entry in entries)


_AT_IMPORT = dict(os.environ)
