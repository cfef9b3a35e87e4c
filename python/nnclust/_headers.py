"""Where the wheel keeps the C++ library."""

from pathlib import Path

from . import _core


def get_include() -> str:
    """The folder to put on a C++ compiler's include path. It also holds nanoflann."""
    return str(Path(_core.__file__).parent / "include")


def get_cmake_dir() -> str:
    """The value of ``nnclust_DIR`` that lets CMake's ``find_package(nnclust)`` succeed."""
    return str(Path(_core.__file__).parent / "share" / "cmake" / "nnclust")
