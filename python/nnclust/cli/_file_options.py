"""The options for reading and writing, which every command has."""

import argparse
import codecs
from functools import partial
from pathlib import Path


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding") from None


def _separator(text: str) -> str:
    mark = {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one plain character, tab or space")
    return mark


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _details(known: tuple[str, ...], text: str) -> list[str]:
    names = list(known) if text.lower() == "all" else _names(text.lower())
    if not set(names) <= set(known):
        raise argparse.ArgumentTypeError(f"{text!r} is not all, or some of {', '.join(known)}")
    return names


def add_file_options(
    parser: argparse.ArgumentParser, details: tuple[str, ...], clusters: bool = False
) -> None:
    parser.set_defaults(
        predict=None,
        details=None,
        stratify=None,
        report=None,
        summary=None,
        save=None,
        scheduler=None,
    )
    reading = parser.add_argument_group("input").add_argument
    reading(
        "file",
        type=Path,
        help="CSV or other text, Excel, Parquet or a folder of it, Feather, JSON Lines, ARFF, "
        "npy, npz, h5ad, word2vec text, SMILES, SDF or FPS",
    )
    reading(
        "--columns",
        type=_names,
        action="extend",
        metavar="A,B",
        help="the features; by default all but identifiers, labels and free text",
    )
    reading("--id", metavar="COLUMN", help="copy this column to the output")
    reading(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="say whether the first row names the columns",
    )
    reading(
        "--sheet",
        "--key",
        dest="key",
        metavar="NAME",
        help="the sheet of a workbook, or the array of an npz or h5ad file",
    )
    reading(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="between cells: one character, tab or space",
    )
    reading("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    reading(
        "--encoding",
        default="utf-8",
        type=_encoding,
        help="of the text, such as cp1252 or utf-16; utf-8 by default",
    )
    reading(
        "--skip-empty-rows",
        action="store_true",
        help="give rows with no values no line in the output",
    )
    reading("--degrees", action="store_true", help="convert latitude and longitude to radians")
    reading("--packed", action="store_true", help="the .npy holds fingerprints, 8 bits to a byte")
    reading(
        "--smiles",
        nargs="?",
        const="",
        metavar="COLUMN",
        help="take a table's molecules; by default from the column named so",
    )
    reading("--radius", type=int, default=2, help="of the Morgan fingerprints; 2 by default")
    reading("--bits", type=int, default=2048, help="of the Morgan fingerprints; 2048 by default")
    reading("--chirality", action="store_true", help="tell stereoisomers apart")
    reading("--keep-salts", action="store_true", help="compare whole salts, and not their parents")
    reading(
        "--standardize",
        "--standardise",
        action="store_true",
        help="give each feature mean 0 and variance 1",
    )
    writing = parser.add_argument_group("output").add_argument
    writing(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="CSV, or by its ending .tsv, .parquet, .xlsx, .h5ad or .sdf; else standard output",
    )
    if clusters:
        writing(
            "--summary",
            type=Path,
            metavar="FILE",
            help="save a table of the clusters, with their sizes, names and traits",
        )
        writing(
            "--report",
            type=Path,
            metavar="FILE",
            help="save a page that shows and names the clusters, such as clusters.html",
        )
    if details:
        writing(
            "--with",
            dest="details",
            type=partial(_details, details),
            action="extend",
            metavar="A,B",
            help=f"more columns: all, or some of {', '.join(details)}",
        )
    writing("--keep-columns", action="store_true", help="copy the input's other columns")
    writing("--plot", type=Path, metavar="FILE", help="save a picture, such as clusters.png")
    writing(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a bar; by default, only on a terminal",
    )
