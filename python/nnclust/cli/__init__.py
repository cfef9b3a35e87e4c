"""The ``nnclust`` command."""

import io
import sys
from collections.abc import Sequence

from ._arguments import parse
from ._commands import run


def main(arguments: Sequence[str] | None = None) -> int:
    if sys.stderr is None:  # print() would then put the messages among the labels
        sys.stderr = io.StringIO()
    try:
        run(parse(arguments))
    except BrokenPipeError:  # the reader left, as `head` does
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print("nnclust: error:", *(str(error) or "out of memory").split(), file=sys.stderr)
        return 1
    return 0
