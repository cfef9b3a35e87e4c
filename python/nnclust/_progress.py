"""Progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ._extras import require
from ._parameters import flag

type Report = Callable[[str, float], object]


@contextmanager
def reporter(progress: bool | Report | None) -> Iterator[Report | None]:
    """The function that the core is to call with each stage and the share of it that is done."""
    if callable(progress):
        yield progress
    elif progress is None or not flag("progress", progress):
        yield None
    else:
        tqdm = require("tqdm.auto", "progress", "progress=True").tqdm
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        with tqdm(total=1000, desc="preparing", bar_format=layout) as bar:

            def show(stage: str, done: float) -> None:
                steps = round(1000 * done)
                if stage != bar.desc or steps < bar.n:
                    bar.desc = stage
                    bar.reset()
                bar.update(steps - bar.n)

            yield show
            bar.update(1000 - bar.n)
