"""Writes the page."""

import base64
import gzip
import hashlib
import html
import json
import os
from pathlib import Path
from string import Template
from typing import Any, Unpack

from .._extras import require
from .._options import ApproximateOptions, ListKeywords, shows_options
from .._parameters import text
from .._store.replacing import replacing
from .subject import subject_of


@shows_options(ApproximateOptions)
def report(
    X: Any,
    labels: Any,
    path: str | os.PathLike[str],
    table: Any = None,
    *,
    title: str | None = None,
    embedding: Any = None,
    **options: Unpack[ListKeywords],
) -> None:
    """Write one HTML file that opens offline: a map of the clusters, with their names, traits,
    parts and typical members, and a search.

    It draws up to 150,000 rows, or 20,000 molecules, and beyond that a sample that keeps the small
    clusters. It holds only the cells that it shows. See `knn` for `X` and the options from
    `metric` on.

    Parameters
    ----------
    labels
        Of any type, or a fitted estimator, whose metric, support and levels are then used.
    table
        What is known about the rows, as for `describe`. By default it is X, if that is a table,
        molecules or an AnnData, whose ``X_pca`` is then the data.
    title
        By default the file's name.
    embedding
        Two coordinates for each row, in place of `layout`'s.
    """
    from .content import content_of  # only now, since Arrow is slow to import

    given = ApproximateOptions(**options)
    check_page(Path(path))
    heading = Path(path).stem if title is None else text("title", title)
    write_page(
        Path(path), heading, content_of(subject_of(X, labels, table, embedding, given), given)
    )


def check_page(path: Path) -> None:
    """Before the long part. The ending also keeps a slip from overwriting the user's data."""
    require("plotly.offline", "report", "a report")
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"a report's name ends in .html, and {path} does not")
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(f"the folder of {path} does not exist")


def write_page(path: Path, title: str, content: dict[str, Any]) -> None:
    """Users' text goes in as compressed data, which the page only ever shows as text."""

    def part(name: str) -> str:
        return Path(__file__).with_name(name).read_text("utf-8")

    library = require("plotly.offline", "report", "a report").get_plotlyjs().replace("\r\n", "\n")
    script = "".join(map(part, ("molecule.js", "map.js", "page.js")))
    digests = (hashlib.sha256(code.encode()).digest() for code in (library, script))
    data = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    page = Template(part("page.html")).substitute(
        title=html.escape(title),
        digests=" ".join(f"'sha256-{base64.b64encode(one).decode()}'" for one in digests),
        style=part("page.css"),
        data=base64.b64encode(gzip.compress(data.encode(errors="replace"), 4, mtime=0)).decode(),
        library=library,
        script=script,
    )
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
