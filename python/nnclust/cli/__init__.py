"""The ``nnclust`` command."""

import os
import sys
from collections.abc import Sequence

from ._arguments import parse
from ._commands import run


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        run(parse(arguments))
    except BrokenPipeError:
        # The reader left, as `head` does. This keeps Python from complaining on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print("nnclust: error:", *(str(error) or "out of memory").split(), file=sys.stderr)
        return 1
    return 0
