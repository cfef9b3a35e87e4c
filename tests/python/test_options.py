"""The shared options, and the parts of an error."""

import dataclasses
import inspect
import pickle
import pydoc

import numpy as np
import pytest

import nnclust
from nnclust import _options

FUNCTIONS = [getattr(nnclust, name) for name in nnclust.__all__ if name.islower()]


@pytest.mark.parametrize("kind", ["Distance", "List", "Copy"])
def test_type_checkers_see_the_same_options(kind):
    fields = dataclasses.fields(getattr(_options, f"{kind}Options"))
    assert {field.name: field.type for field in fields} == getattr(
        _options, f"{kind}Keywords"
    ).__annotations__


@pytest.mark.parametrize("function", FUNCTIONS)
def test_signatures_name_every_option(function):
    assert "**" not in str(inspect.signature(function))


@pytest.mark.parametrize("name", [name for name in nnclust.__all__ if name[0].isupper()])
def test_the_signatures_of_methods_can_be_read(name):
    for _, method in inspect.getmembers(getattr(nnclust, name), inspect.isfunction):
        assert not method.__module__.startswith("nnclust") or inspect.signature(method)


def test_help_shows_the_options_with_their_defaults():
    assert "recall: Recall = 'auto'" in pydoc.plain(pydoc.render_doc(nnclust.auto_cluster))
    assert inspect.signature(nnclust.jarvis_patrick).parameters["recall"].default is None


def test_an_option_of_another_method_is_refused(spirals):
    with pytest.raises(TypeError, match="recall"):
        nnclust.dbscan(spirals, 0.1, recall=0.9)


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        ([[0, 0], [1, np.nan]], {}, (1, 1, None)),
        ([[0, 0], [None, 1]], {}, (1, 0, None)),
        ([[0, 0], [1, 90]], {"metric": "haversine"}, (1, 1, "metric")),
        ([[0], [1]], {"k": 5}, (None, None, "k")),
        ([[0], [1]], {"kt": "many"}, (None, None, "kt")),
        ([[0], [1]], {"min_cluster_size": 0}, (None, None, "min_cluster_size")),
        ([[0], [1]], {"pairs": "all"}, (None, None, "pairs")),
    ],
)
def test_errors_carry_their_cause(X, options, cause):
    with pytest.raises(nnclust.InputError) as caught:
        nnclust.jarvis_patrick(X, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.row, error.column, error.option) == cause
    assert str(error) == str(caught.value)
