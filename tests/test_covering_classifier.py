"""CoveringClassifier as a user meets it."""

import _thread
import threading
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from rulelit import CoveringClassifier, list_datasets, load_dataset
from rulelit.heuristics import HEURISTICS


@pytest.fixture(scope="module")
def penguins():
    return load_dataset("penguins")


@pytest.fixture(scope="module")
def noise():
    """A table on which exhaustive search never ends."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.random((400, 40))), rng.integers(2, size=400)


@parametrize_with_checks([CoveringClassifier(), CoveringClassifier("wra", search="hill_climbing")])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("argument", "value", "advice"),
    [
        ("heuristic", "lapalce", "'laplace'"),
        ("heuristic", 3, "a function"),
        ("refinement_heuristic", "inverted", "'inverted_laplace'"),
        ("search", "greedy", "'hill_climbing', 'beam', 'exhaustive'"),
        ("conditions", "some", "'all', 'equality'"),
        ("engine", "fast", "'auto', 'compiled', 'reference'"),
        ("forward_pruning", "yes", "True, False"),
        ("beam_width", 0, "from 1 up"),
        ("beam_width", 2.5, "whole number"),
        ("beam_width", True, "whole number"),
        ("max_conditions", -1, "or None"),
        ("max_rules_per_class", "1", "or None"),
        ("max_evaluations", "many", "'auto'"),
        ("max_thresholds", None, "from 1 up"),
        ("length_penalty", float("nan"), "from 0 up"),
        ("m", -1, "from 0 up"),
        ("c", 1.5, "from 0 to 1"),
    ],
)
def test_a_bad_argument_is_named_with_its_choices(penguins, argument, value, advice):
    with pytest.raises(ValueError, match=f"^{argument} must") as refusal:
        CoveringClassifier(**{argument: value}).fit(*penguins)
    assert advice in str(refusal.value)


@pytest.mark.parametrize("name", HEURISTICS)
@pytest.mark.parametrize("conditions", ["all", "equality"])
def test_engines_give_the_same_model_and_its_counts_are_true(penguins, name, conditions):
    fast, slow = (
        CoveringClassifier(name, beam_width=2, conditions=conditions, engine=engine).fit(*penguins)
        for engine in ("auto", "reference")
    )
    assert (fast.engine_, slow.engine_) == ("compiled", "reference")
    assert fast.rules_ == slow.rules_ == fast.rules_.recount(*penguins)
    shares = fast.predict_proba(penguins[0])
    assert (fast.classes_[shares.argmax(axis=1)] == fast.predict(penguins[0])).all()


def test_limits_on_rules_and_their_length(penguins):
    model = CoveringClassifier("precision", max_conditions=1, max_rules_per_class=2).fit(*penguins)
    frame = model.rules_.to_frame()[:-1]
    assert frame.conditions.tolist() == [1] * 4
    assert frame.prediction.tolist() == ["Chinstrap"] * 2 + ["Gentoo"] * 2


def test_m_of_zero_is_precision(penguins):
    assert (
        CoveringClassifier(m=0).fit(*penguins).rules_
        == CoveringClassifier("precision").fit(*penguins).rules_
        != CoveringClassifier().fit(*penguins).rules_
    )


def exact_laplace(p, n, P, N):
    return float(Fraction(int(p) + 1, int(p + n) + 2))


def test_a_function_that_numba_cannot_read_falls_back_on_the_reference(penguins):
    model = CoveringClassifier(exact_laplace, search="hill_climbing").fit(*penguins)
    assert model.engine_ == "reference"
    assert model.rules_ == model.set_params(heuristic="laplace").fit(*penguins).rules_
    with pytest.raises(ValueError, match="cannot compile the heuristic exact_laplace"):
        CoveringClassifier(exact_laplace, engine="compiled").fit(*penguins)


def test_a_changed_value_inside_a_heuristic_is_seen(penguins):
    def costly(p, n, P, N):
        return p - cost * n

    cost = 0.1
    lenient = CoveringClassifier(costly).fit(*penguins)
    cost = 50.0
    strict = CoveringClassifier(costly).fit(*penguins)
    assert strict.engine_ == "compiled"
    assert strict.rules_ != lenient.rules_
    assert strict.rules_ == CoveringClassifier(costly, engine="reference").fit(*penguins).rules_


@pytest.mark.parametrize("search", ["exhaustive", "beam"])
def test_a_spent_budget_warns_and_ends_greedily(noise, search):
    model = CoveringClassifier("precision", search=search, beam_width=10**6, max_evaluations=10**6)
    with pytest.warns(ConvergenceWarning, match="max_evaluations") as caught:
        model.fit(*noise)
    assert caught[0].filename == __file__
    assert not model.search_complete_
    assert model.score(*noise) > 0.95


def test_a_search_within_its_budget_is_silent(penguins):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model = CoveringClassifier(search="exhaustive", conditions="equality").fit(*penguins)
    assert model.search_complete_


def test_an_interrupt_ends_the_fit_and_its_thread(noise, penguins):
    CoveringClassifier(search="exhaustive", max_conditions=1).fit(*penguins)  # compiles
    threads = set(threading.enumerate())
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        CoveringClassifier("precision", search="exhaustive", max_evaluations=None).fit(*noise)
    for thread in set(threading.enumerate()) - threads:
        thread.join(60)
        assert not thread.is_alive()


def test_exhaustive_search_finishes_on_a_table_of_measurements():
    model = CoveringClassifier("precision", search="exhaustive", max_evaluations=10**5)
    assert model.fit(*load_dataset("wine")).search_complete_


def test_the_default_m_grows_with_a_very_long_table_unless_it_is_set():
    rng = np.random.default_rng(0)
    X = rng.random((150_000, 3))
    y = (X[:, 0] > 0.7) ^ (rng.random(len(X)) < 0.1)
    default, tripled, paper = (
        CoveringClassifier(m=m).fit(X, y).rules_ for m in (None, 3 * 22.466, 22.466)
    )
    assert default == tripled
    assert len(default) < len(paper)


@pytest.mark.filterwarnings("ignore::rulelit.DataWarning")
@pytest.mark.parametrize("search", ["exhaustive", "beam"])
def test_the_default_budget_suffices_for_the_papers_costliest_searches(benchmark_data, search):
    model = CoveringClassifier("precision", search=search, beam_width=2048, conditions="equality")
    for name in list_datasets("search-study"):
        assert model.fit(*load_dataset(name, source="catalog")).search_complete_, name
