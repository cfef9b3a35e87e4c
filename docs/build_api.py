"""Writes the API reference, from the installed package's docstrings, to the folder given."""

import sys
import warnings
from pathlib import Path

import pdoc

import nnclust

# pdoc documents what `__all__` names, and that leaves out whatever needs an extra.
for name in (*nnclust._MODELS, "KNeighborsTransformer", "plot", "dask"):
    setattr(nnclust, name, getattr(nnclust, name))
    nnclust.__all__.append(name)

# pdoc leaves out the methods that a class inherits from a private base or from scikit-learn.
for name in nnclust._MODELS:
    estimator = getattr(nnclust, name)
    for method in ("fit", "fit_predict", "predict"):
        setattr(estimator, method, getattr(estimator, method))

# Private attributes may be annotated with names that exist only in the type stubs.
warnings.filterwarnings("ignore", r"Error parsing type annotation _core\.")

pdoc.render.configure(docformat="numpy", show_source=False)
pdoc.pdoc("nnclust", output_directory=Path(sys.argv[1]))
