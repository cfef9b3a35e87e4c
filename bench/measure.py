"""Times one contender in a process of its own, so that no library's idle threads disturb another.

Prints the best time in seconds, and the first call's peak memory above the input in MB.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import approximate_queries  # noqa: F401
import interface_contenders  # noqa: F401
import query_contenders  # noqa: F401
import radius_contenders  # noqa: F401
import workloads
from contenders import CONTENDERS, Measured, ours


def megabytes(field):
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)), 0)


def main(name, workload, parameters):
    call = CONTENDERS.get(name, partial(ours, name))(workloads.load(workload), **parameters)
    if megabytes("VmRSS"):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, peak = megabytes("VmRSS"), None
    times, began = [], time.perf_counter()
    # At least three runs and a second, unless that would take over six.
    while not times or time.perf_counter() - began < (6 if len(times) < 3 else 1):
        start = time.perf_counter()
        result = call()
        times.append(result if isinstance(result, Measured) else time.perf_counter() - start)
        peak = megabytes("VmHWM") - before if peak is None else peak
        del result
    return min(times), peak


if __name__ == "__main__":
    try:
        print(json.dumps(main(*json.loads(sys.argv[1]))))
    except (ImportError, FileNotFoundError) as error:
        print(json.dumps(str(error)))
