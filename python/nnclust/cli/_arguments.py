"""The commands, and the options of their methods."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__, folds, maxmin, split, sweep
from .._cluster.auto import AutoClusterMethod
from .._cluster.butina import ButinaMethod
from .._cluster.chameleon import ChameleonMethod
from .._cluster.dbscan import DBSCANMethod
from .._cluster.fixed_diameter import FixedDiameterMethod
from .._cluster.jarvis_patrick import JarvisPatrickMethod
from .._cluster.leiden import LeidenMethod
from .._cluster.snn_density import SNNDensityMethod
from .._data.names import DETAILS
from ._file_options import add_file_options

PAIRS = ["mutual", "either", "overlap"]

_LONGEST_RANGE = 1_000_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"nnclust: error: {message} (see {self.prog} --help)\n")


def _integers(text: str) -> list[int]:
    """From "10,20" or "5-15"."""
    values: list[int] = []
    try:
        for part in text.split(","):
            first, _, last = part.partition("-")
            span = range(int(first), int(last or first) + 1)
            if not 0 < len(span) <= _LONGEST_RANGE:
                raise argparse.ArgumentTypeError(
                    f"{part!r} must go upwards, by under {_LONGEST_RANGE:,}"
                )
            values += span
    except ValueError, OverflowError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 10,20,30 or 5-15") from None
    return values


def _recall(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not auto or a number such as 0.98") from None


def _strength(text: str) -> float:
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not an integer or a share such as 0.6"
        ) from None


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """``parameters`` in the result holds the keyword arguments of the command's function."""
    parser = _Parser(prog="nnclust", description="Cluster the rows of a file by shared neighbours.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, function: Callable[..., Any], summary: str) -> Any:
        """`function` is a method's class, or else a public function."""
        takes = inspect.signature(function).parameters
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        keywords: list[str] = []
        own.set_defaults(function=function, keywords=keywords)
        method, distance = own.add_argument_group("method"), own.add_argument_group("distance")

        def option(*flags: str, group: Any = method, **settings: Any) -> None:
            keywords.append(group.add_argument(*flags, default=None, **settings).dest)

        option(
            "--metric",
            group=distance,
            help="by default euclidean, tanimoto or mixed, as suits the data",
        )
        option("-p", "--p", group=distance, type=float, help="the exponent for minkowski")
        if "recall" in takes:
            option("--max-distance", group=distance, type=float, help="ignore farther neighbours")
            option(
                "--recall",
                group=distance,
                type=_recall,
                help="the share of true neighbours to find, such as 0.98, or auto; 1 is exact",
            )
        if "duplicates" in takes:
            option(
                "--duplicates",
                group=distance,
                choices=["keep", "merge"],
                help="merge counts each distinct row once",
            )
        option("-j", "--n-jobs", group=own, type=int, help="threads; every core by default")
        writes_labels = inspect.isclass(function)
        has_support = function in (AutoClusterMethod, LeidenMethod)
        details = tuple(name for name in DETAILS if has_support or name != "support")
        add_file_options(own, details if writes_labels else (), writes_labels)
        if has_support:
            own.add_argument(
                "--scheduler",
                metavar="ADDRESS",
                help="read and search a Parquet folder on this Dask cluster, such as tcp://host:8786",
            )
        if "stratify" in takes:
            method.add_argument(
                "--stratify", metavar="COLUMN", help="classes or numbers to balance"
            )
        if writes_labels:
            own.add_argument(
                "--save", type=Path, metavar="MODEL", help="keep the model, for predict and update"
            )
            own.add_argument(
                "--predict",
                type=Path,
                metavar="FILE",
                help="label this file's rows by the clusters of the first, and write those labels",
            )
        return option

    k_help = "neighbours of each row; 2 ln n + 2 by default"
    strength_help = "what a link needs: 1 to k, or a share such as 0.6; by default from the data"
    option = command("jp", JarvisPatrickMethod, "Jarvis-Patrick: link rows that share neighbours")
    option("-k", "--k", type=int, help=k_help)
    option("--kt", type=_strength, help=strength_help)
    option("--pairs", choices=PAIRS, help="which pairs may link; mutual by default")
    option("--min-cluster-size", type=int, help="smaller clusters become noise, -1")
    option("--rescue", action="store_true", help="lone rows join their nearest clustered neighbour")

    option = command("density", SNNDensityMethod, "SNN density: clusters of core rows, and noise")
    option("-k", "--k", type=int, help=k_help)
    option("--eps", type=_strength, help=strength_help)
    option("--min-pts", type=int, help="the links that make a row core, itself included")
    option(
        "--no-border-points", dest="border_points", action="store_false", help="keep core rows only"
    )

    option = command("diameter", FixedDiameterMethod, "no two members farther apart than a limit")
    option("-d", "--diameter", type=float, required=True, help="in the metric's units")
    option("--random-state", "--seed", type=int, help="visit the rows in this seed's order")

    option = command(
        "chameleon", ChameleonMethod, "Chameleon: a given number of clusters of any shape"
    )
    option("-n", "--n-clusters", type=int, required=True, help="how many clusters")
    option("-k", "--k", type=int, help="neighbours of each row; 10 by default")
    option("--min-size", type=float, help="the largest first part, as a share; 0.025 by default")
    option("--alpha", type=float, help="the weight of closeness; 2 by default")
    option(
        "--absorb",
        type=float,
        help="a cluster counts from this share of the mean size; 0.25 by default",
    )

    option = command("auto", AutoClusterMethod, "good clusters with nothing to tune")
    option("-n", "--n-clusters", type=int, help="how many clusters, if you know")
    option("--noise", action="store_true", help="label -1 the rows that belong to no cluster")
    option("--min-cluster-size", type=int, help="smaller clusters join a neighbour, or are noise")

    option = command("leiden", LeidenMethod, "Leiden: communities in the neighbour graph")
    option("-k", "--k", type=int, help="neighbours of each row; 20 by default")
    option("-r", "--resolution", type=float, help="higher gives more communities; 0.5 by default")

    option = command("butina", ButinaMethod, "Butina: clusters around centroids")
    option(
        "-d",
        "--max-distance",
        type=float,
        required=True,
        help="such as 0.35 for a similarity of 0.65",
    )

    option = command("dbscan", DBSCANMethod, "DBSCAN: clusters of dense rows, and noise")
    option("--eps", type=float, required=True, help="the distance, in the metric's units")
    option("--min-pts", type=int, help="the rows within it that make a row core; 5 by default")

    option = command("maxmin", maxmin, "MaxMin: pick diverse rows")
    option("-n", "--n-picks", type=int, required=True, help="how many rows")
    option(
        "--first",
        type=_integers,
        nargs="+",
        action="extend",
        help="the rows to start from, counted from 0",
    )

    option = command("split", split, "a train/test split with no close pair across")
    option("-d", "--max-distance", type=float, required=True, help="no pair this close crosses")
    option("--test-size", type=float, help="the share to test on; 0.2 by default")
    option("--random-state", "--seed", type=int, help="another seed gives another split")

    option = command("folds", folds, "folds for cross-validation with no close pair across")
    option("-d", "--max-distance", type=float, required=True, help="no pair this close crosses")
    option("-n", "--n-folds", type=int, help="how many; 5 by default")
    option("--random-state", "--seed", type=int, help="another seed gives other folds")

    option = command("sweep", sweep, "what jp would give for many k and kt")
    option("-k", "--k", type=_integers, nargs="+", action="extend", help="such as 10,20,30")
    option("--kt", type=_integers, nargs="+", action="extend", help="such as 5-15; all by default")

    _add_model_commands(commands)

    options = parser.parse_args(arguments)
    given = {name: getattr(options, name) for name in options.keywords}
    options.parameters = {
        name: [item for part in value for item in part] if isinstance(value, list) else value
        for name, value in given.items()
        if value is not None
    }
    return options


def _add_model_commands(commands: Any) -> None:
    for name, summary in [
        ("predict", "label a file's rows by a saved model"),
        ("update", "add a file's rows to a saved model, whose clusters keep their numbers"),
    ]:
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.add_argument("model", type=Path, help="from --save, or from nnclust.save")
        own.add_argument("-j", "--n-jobs", type=int, help="threads; every core by default")
        add_file_options(own, ("size", "membership", "name"))
        own.set_defaults(keywords=["n_jobs"])
        if name == "update":
            own.add_argument(
                "--save", type=Path, metavar="MODEL", help="by default the model is replaced"
            )
