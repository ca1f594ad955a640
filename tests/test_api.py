"""The package as a notebook sees it: its exports, their docstrings, and the errors for bad arguments."""

import doctest
import inspect
import pickle

import pytest

import iae_fast
from iae_fast import InputError, Model, ReadOptions
from tests.logs import simulated_model, simulated_split

EXPORTS = {name: getattr(iae_fast, name) for name in iae_fast.__all__ if name != "__version__"}
DOCUMENTED = {"iae_fast": iae_fast, **EXPORTS}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_export_has_a_docstring_whose_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert DOCUMENTED[name].__doc__
    for example in doctest.DocTestFinder().find(DOCUMENTED[name], name, globs={"iae_fast": iae_fast}):
        assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0


@pytest.mark.parametrize("name", ["rank", "rank_batches", "forecast", "evaluate", "update"])
def test_a_function_form_has_the_methods_parameters_and_checks_its_model(name):
    function, method = (inspect.signature(getattr(owner, name)).parameters for owner in (iae_fast, Model))
    assert list(function) == ["model", *list(method)[1:]]
    with pytest.raises(InputError, match="`model` must be what `fit` or `load` returned, not a str"):
        getattr(iae_fast, name)("model.iae", "u1")


def test_a_model_survives_pickling():
    assert pickle.loads(pickle.dumps(simulated_model())).rank("u1") == simulated_model().rank("u1")


@pytest.mark.parametrize(
    ("arguments", "parameter", "message"),
    [
        ({}, None, "exactly one of `source`, `cascades`, `all_sources` and `running`"),
        ({"source": "a", "all_sources": True}, None, "exactly one"),
        ({"source": "a", "options": ReadOptions(exclude_users=["b"])}, None, "`ReadOptions.exclude_users` select"),
        ({"all_sources": True, "after": ["a"]}, "after", "goes with `source`"),
        ({"all_sources": "no"}, "all_sources", "must be True or False"),
        ({"source": []}, "source", "is empty"),
        ({"source": "a", "top": 0}, "top", "1 or more"),
        ({"source": "a", "top": 2.5}, "top", "whole number"),
        ({"source": "a", "task": "order"}, "task", "choose from audience, next"),
        ({"source": "a", "candidates": []}, "candidates", "is empty"),
        ({"source": "a", "threads": 0}, "threads", "whole number"),
        ({"source": "a", "cluster": 5}, "cluster", "Dask client"),
        ({"source": "a", "options": {"since": 5}}, "options", "must be a ReadOptions"),
    ],
)
def test_a_bad_question_is_refused_by_the_call_itself(arguments, parameter, message):
    with pytest.raises(InputError, match=message) as caught:
        simulated_model("own").rank_batches(**arguments)
    assert caught.value.parameter == parameter
    assert parameter is None or str(caught.value).startswith(f"`{parameter}`")


@pytest.mark.parametrize(
    "arguments",
    [{"method": "magic"}, {"dim": 0}, {"seed": -1}, {"learning_rate": "fast"}, {"solver": "x"}, {"threads": 1.5}],
)
def test_a_bad_setting_is_refused_before_the_log_is_read(arguments):
    with pytest.raises(InputError) as caught:
        iae_fast.fit("missing.csv", **arguments)
    assert [caught.value.parameter] == list(arguments)


def test_a_message_about_reading_names_the_python_option():
    log = {"m": [("a", "01/02/2024"), ("b", "02/02/2024")]}
    with pytest.raises(InputError, match=r"`ReadOptions\(day_first=True\)` or `ReadOptions\(day_first=False\)`"):
        iae_fast.prepare(log)


def test_an_evaluation_shows_its_scores():
    shown = repr(simulated_model().evaluate(simulated_split().test))
    assert all(word in shown for word in ("iae-plus", "popularity", "map"))
