"""RuleListClassifier: what it finds, the limits that it keeps, and the search beneath it."""

import _thread
import pickle
import threading
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score
from sklearn.utils.estimator_checks import check_estimator

from rulelit import RuleList, RuleListClassifier, load_dataset
from rulelit.conditions import condition_space, encode_table
from rulelit.plots import plot_size_curve
from rulelit.shortlist import shaking
from rulelit.shortlist._desk import draft_of, predictions
from rulelit.shortlist.pruning import polish, prune
from rulelit.shortlist.tuning import Training

pytestmark = pytest.mark.filterwarnings("error")


def fitted(name, **settings):
    return RuleListClassifier(**settings).fit(*load_dataset(name))


def random_table(rng, rows):
    numbers = pd.DataFrame(rng.random((rows, 4)), columns=[*"abcd"])
    words = pd.DataFrame(rng.choice([*"uvw"], (rows, 4)), columns=[*"efgh"])
    return numbers.join(words)


def test_pure_noise_gives_the_default_rule_or_nearly():
    sizes = []
    for seed, (rows, classes) in enumerate(product([100, 300, 600, 1500], [2, 2, 3])):
        rng = np.random.default_rng(seed)
        model = RuleListClassifier().fit(random_table(rng, rows), rng.integers(classes, size=rows))
        sizes.append(model.rules_.size)
        assert model.rules_.size == 0 or model.penalty_ < np.inf
    assert sizes.count(0) >= 9 and np.mean(sizes) <= 1


def test_a_concept_is_found_beneath_wrong_labels():
    rng = np.random.default_rng(0)
    X = random_table(rng, 2000)
    truth = ((X.a > 0.5) & (X.e == "u")) | ((X.b <= 0.3) & (X.f != "w"))
    model = RuleListClassifier().fit(X, truth ^ (rng.random(len(X)) < 0.2))
    assert model.rules_.size == 4 and model.score(X, truth) > 0.98


@pytest.mark.parametrize("random_state", range(3))
def test_monk1_is_learned_exactly(random_state):
    model = fitted("monk1-full", random_state=random_state)
    assert model.score(*load_dataset("monk1-full")) == 1 and model.rules_.size <= 7


@pytest.mark.parametrize("random_state", range(3))
def test_tic_tac_toe_is_the_eight_lines(random_state):
    model = fitted("tic-tac-toe", random_state=random_state)
    assert model.score(*load_dataset("tic-tac-toe")) == 1
    assert [[(c.operator, c.value) for c in rule.conditions] for rule in model.rules_] == [
        [("=", "x")] * 3
    ] * 8


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    check_estimator(RuleListClassifier())


@pytest.mark.parametrize("limit", [0, 1, 2, 5, 11])
def test_the_limit_on_the_list_holds(limit):
    assert limit - 2 <= fitted("tic-tac-toe", max_total_conditions=limit).rules_.size
    assert fitted("tic-tac-toe", max_total_conditions=limit, penalty=0).rules_.size <= limit


def test_huge_limits_are_no_limits():
    huge = fitted("iris", max_total_conditions=10**30, max_conditions=10**30)
    assert huge.rules_ == fitted("iris").rules_


def test_given_rules_stay_in_front_and_count_towards_the_limit():
    given = "if island = Dream and bill_length_mm > 44 then Chinstrap"
    rules = fitted("penguins", initial_rules=given, max_total_conditions=3).rules_
    assert (str(rules[0]), len(rules), rules.size) == (given, 2, 3)
    with pytest.raises(ValueError, match="has 2 conditions, but max_total_conditions is 1"):
        fitted("penguins", initial_rules=given, max_total_conditions=1)


def rare_class():
    "A third of the rows with a > 0.8 are rare, and no others."
    rng = np.random.default_rng(0)
    X = random_table(rng, 1500)
    return X, np.where((X.a > 0.8) & (rng.random(len(X)) < 1 / 3), "rare", "common")


@pytest.mark.parametrize("class_weight", ["balanced", {"rare": 10}, {"common": 1e-3, "rare": 0.01}])
def test_class_weights_bring_out_a_rare_class(class_weight):
    X, y = rare_class()
    plain, weighted = (RuleListClassifier(class_weight=w).fit(X, y) for w in (None, class_weight))
    assert recall_score(y, plain.predict(X), pos_label="rare") < 0.2
    assert recall_score(y, weighted.predict(X), pos_label="rare") > 0.9
    assert (weighted.classes_[weighted.predict_proba(X).argmax(1)] == weighted.predict(X)).all()


def test_balance_is_reckoned_on_all_rows_and_not_on_those_that_given_rules_leave():
    X = pd.DataFrame({"x": [0] * 900 + [1] * 100})
    y = ["common"] * 970 + ["rare"] * 30
    model = RuleListClassifier(class_weight="balanced", initial_rules="if x < 0.5 then common")
    assert model.fit(X, y).rules_.default == "rare"


def test_a_class_of_no_weight_is_never_predicted():
    assert "setosa" not in fitted("iris", class_weight={"setosa": 0}).predict(
        load_dataset("iris")[0]
    )


def test_random_state_decides_the_list():
    lists = [str(fitted("wine", penalty=0.2, random_state=seed).rules_) for seed in (0, 0, 1, 2)]
    assert lists[0] == lists[1] and len(set(lists)) > 1
    for source in (None, np.random.RandomState(0), np.random.default_rng(0)):
        assert fitted("iris", random_state=source).rules_.size >= 2


@pytest.mark.parametrize(
    "X, y, expected",
    [
        ([[1.0]], ["a"], "else a"),
        ([[1.0], [2.0], [3.0], [4.0]], [*"aabb"], "if x0 > 2.5 then b\nelse a"),
        ([[1.0]] * 90, [*"abb"] * 30, "else b"),
        ([[np.nan]] * 90, [*"abb"] * 30, "else b"),
        ([[float(x)] for x in range(90)], ["b"] * 90, "else b"),
    ],
)
@pytest.mark.filterwarnings("ignore::rulelit.DataWarning")
def test_the_smallest_and_dullest_tables(X, y, expected):
    model = pickle.loads(pickle.dumps(RuleListClassifier().fit(X, y)))
    assert str(model.rules_) == expected


@pytest.mark.parametrize(
    "name, value",
    [
        *product(["penalty"], [-1, np.nan, np.inf, "high", None, True, np.ones(2)]),
        *product(["max_conditions"], [0, 1.5, "3"]),
        *product(["max_total_conditions"], [-1, 2.0, True]),
        *product(
            ["class_weight"], ["even", [1, 2, 3], {"rose": 2}, {"setosa": -1}, {"setosa": "2"}]
        ),
        ("class_weight", {"setosa": 0, "versicolor": 0, "virginica": 0}),
        *product(["random_state"], [-1, "seed", 0.5]),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        fitted("iris", **{name: value})


def test_an_interrupted_fit_leaves_the_old_model(monkeypatch):
    model = fitted("iris")
    before, shake, calls = (model.rules_, model.penalty_), shaking.shake, []

    def interrupting(*arguments):
        calls.append(threading.current_thread())
        if len(calls) == 5:
            _thread.interrupt_main()
        return shake(*arguments)

    monkeypatch.setattr(shaking, "shake", interrupting)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*load_dataset("tic-tac-toe"))
    assert calls == [threading.main_thread()] * 5
    assert (model.rules_, model.penalty_) == before


def test_the_size_curve_offers_a_fitted_list_for_each_limit():
    X, y = load_dataset("monk1-full")
    model = RuleListClassifier()
    curve = model.size_curve(X, y, folds=3)
    assert not hasattr(model, "rules_")
    assert curve.accuracy[[0, 1, 8]].tolist() == [0.5, 0.75, 1] and curve.index[-1] < 64
    for limit, row in curve.iterrows():
        assert isinstance(row.model.rules_, RuleList)
        assert row.conditions == row.model.rules_.size <= limit
    plt.close(plot_size_curve(curve).figure)


def test_the_size_curve_follows_class_weights_and_given_rules():
    X, y = rare_class()
    curve = RuleListClassifier(class_weight="balanced").size_curve(X, y, [0, 1], folds=2)
    assert curve.accuracy[0] == pytest.approx(0.5) and curve.accuracy[1] > 0.9
    model = RuleListClassifier(initial_rules="if a < 0.5 then common")
    assert model.size_curve(X[:100], y[:100], folds=2).index[0] == 1
    for bad in ({"sizes": [0]}, {"sizes": []}, {"sizes": 4}, {"folds": 1}, {"folds": 5000}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            model.size_curve(X, y, **bad)


@pytest.mark.parametrize("seed", range(40))
def test_every_edit_reports_the_true_cost_and_none_raises_it(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(5, 200), rng.integers(2, 5)
    X = random_table(rng, rows)
    labels = np.where(rng.random(rows) < 0.5, rng.integers(classes, size=rows), X.a > 0.3)
    space = condition_space(encode_table(X.mask(rng.random(X.shape) < 0.1)), labels)
    weights, penalty = rng.uniform(0.2, 3, classes), rng.choice([0, 0.5, 2])
    training = Training(space, labels, weights, longest=3, limit=18)
    goal = training.goal(np.arange(rows), penalty, 0, rng)

    def cost(draft):
        return weights[labels] @ (predictions(space, draft) != labels) + penalty * draft.size

    start = draft_of(rng.integers(classes, size=6), rng.integers(len(space), size=(6, 2)))
    least = min(cost(start._replace(default=label)) for label in range(classes))
    for edited in prune(goal, start), polish(goal, start), shaking.improve(goal, start, 1, rng):
        assert edited.cost == pytest.approx(cost(edited)) and edited.cost <= least + 1e-6
        assert edited.size <= 18 and all(1 <= len(body) <= 3 for _, body in edited.pairs())
