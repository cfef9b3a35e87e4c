"""Optional dependencies, loaded on first use."""

import importlib
from types import ModuleType


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which failed to load ({error}); "
            f"install it with: pip install 'nnclust[{extra}]'"
        ) from error
