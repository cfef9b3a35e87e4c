"""Times nnclust beside its peers and prints Markdown tables. Missing peers and data are skipped."""

import argparse
import functools
import json
import os
import subprocess
import sys
from pathlib import Path

from nnclust import _core
from targets import GROUPS, Race

THREADS = "2"


def environment(avx2):
    """The same threads for all, and OpenBLAS told its best kernels, which it may not detect."""
    settings = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    for library in ("OMP", "OPENBLAS", "RAYON", "NUMBA", "PARLAY"):
        settings[f"{library}_NUM_THREADS"] = THREADS
    if avx2:
        settings |= {"NNCLUST_SIMD": "avx2", "OPENBLAS_CORETYPE": "Haswell"}
        settings |= {"FAISS_OPT_LEVEL": "avx2", "FAISS_SIMD_LEVEL": "AVX2"}
    elif _core.simd_path_count() == 3:
        settings["OPENBLAS_CORETYPE"] = "SkylakeX"
    return settings


@functools.cache
def run(request, avx2):
    command = [sys.executable, Path(__file__).with_name("measure.py"), request]
    output = subprocess.check_output(command, env=environment(avx2), text=True)
    result = json.loads(output.splitlines()[-1])
    if isinstance(result, str):
        print(f"skipped {request}: {result}", file=sys.stderr)
        return None
    return result


def measure(name, workload, parameters, avx2=False):
    """Seconds and megabytes, or None."""
    return run(json.dumps([name, workload, parameters]), avx2)


def describe(name, parameters):
    return ", ".join([name, *(f"{key}={value}" for key, value in parameters.items())])


def verdict(ratio, bound, is_met):
    return [f"{ratio:.2f}", "" if bound is None else f"{bound:.3g}{'' if is_met else ' MISSED'}"]


def race_row(race):
    ours = measure(race.call, race.workload, race.parameters, race.avx2)
    results = {
        name: measure(name, race.workload, race.parameters, race.avx2) for name in race.peers
    }
    times = {name: result[0] for name, result in results.items() if result}
    if not ours or not times:
        return None
    peer = min(times, key=times.get)
    ratio = times[peer] / ours[0]
    cells = [race.workload, describe(race.call, race.parameters), f"{ours[0]:.3g}"]
    return [
        *cells,
        peer,
        f"{times[peer]:.3g}",
        *verdict(ratio, race.target, ratio >= (race.target or 0)),
    ]


def cost_row(cost):
    ours = measure(cost.call, cost.workload, cost.parameters)
    base = measure(cost.base_call, cost.base or cost.workload, cost.base_parameters)
    if not ours or not base:
        return None
    ratio = ours[0] / base[0]
    memory = f"{ours[1]:.0f}"
    if cost.megabytes:
        memory += f" of {cost.megabytes}{'' if ours[1] <= cost.megabytes else ' MISSED'}"
    return [
        cost.workload,
        describe(cost.call, cost.parameters),
        f"{ours[0]:.3g}",
        describe(f"{cost.base_call} on {cost.base or cost.workload}", cost.base_parameters),
        *verdict(ratio, cost.limit, ratio <= (cost.limit or 0)),
        memory,
    ]


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of: {', '.join(GROUPS)}; all by default")
    for group in parser.parse_args().groups or GROUPS:
        is_race = isinstance(GROUPS[group][0], Race)
        header = (
            ["input", "call", "seconds", "fastest peer", "its seconds", "times faster", "target"]
            if is_race
            else [
                "input",
                "call",
                "seconds",
                "against",
                "times as long",
                "limit",
                "peak MB",
            ]
        )
        print(f"\n### {group}\n")
        print_row(header)
        print_row(["---"] * len(header))
        for row in filter(None, map(race_row if is_race else cost_row, GROUPS[group])):
            print_row(row)


if __name__ == "__main__":
    main()
