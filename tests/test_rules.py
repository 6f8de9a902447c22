import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulelit.rules import Condition, Rule, RuleList, count_coverage

NUMBERS, COLOURS = [0, 1, 2.5, 4], ["red", "green", "blue"]
ROWS = [
    {"size": size, "colour": colour} for size in [*NUMBERS, None] for colour in [*COLOURS, None]
]
X = pd.DataFrame(ROWS)
MEANINGS = {
    "=": operator.eq,
    "≠": operator.ne,
    "≤": operator.le,
    "<": operator.lt,
    ">": operator.gt,
    "≥": operator.ge,
    "in": lambda cell, values: cell in values,
    "not in": lambda cell, values: cell not in values,
}

colours = st.sampled_from([*COLOURS, "unseen"])
single_tests = st.one_of(
    st.tuples(st.just("size"), st.sampled_from("=≠≤<>≥"), st.sampled_from(NUMBERS)),
    st.tuples(st.just("colour"), st.sampled_from("=≠"), colours),
    st.tuples(st.just("colour"), st.sampled_from(["in", "not in"]), st.sets(colours, min_size=1)),
    st.just(("size", "in", pd.Interval(1, 4))),
)
bodies = st.lists(single_tests, max_size=4)
lists = st.lists(st.tuples(bodies, st.sampled_from("abc")), max_size=4)
labels = st.lists(st.sampled_from("abc"), min_size=len(X), max_size=len(X))


def holds(body, row):
    return all(row[name] is not None and MEANINGS[op](row[name], value) for name, op, value in body)


def rule_of(body, prediction="a"):
    return Rule([Condition(*test) for test in body], prediction)


@given(bodies)
def test_merging_conditions_keeps_their_meaning(body):
    rule = rule_of(body)
    assert rule.covers(X).tolist() == [holds(body, row) for row in ROWS]
    assert Rule(rule.conditions, "a") == rule


@given(bodies, labels)
def test_the_four_counts(body, y):
    covered = [label for label, row in zip(y, ROWS, strict=True) if holds(body, row)]
    p, P = covered.count("a"), y.count("a")
    assert count_coverage(rule_of(body), X, y) == (p, len(covered) - p, P, len(y) - P)


@given(lists)
def test_the_first_rule_that_covers_a_row_decides_it(pairs):
    rules, total = RuleList([rule_of(*pair) for pair in pairs], "c"), [*pairs, ([], "c")]
    first = [next(i for i, (body, _) in enumerate(total) if holds(body, row)) for row in ROWS]
    assert rules.apply(X).tolist() == first
    assert rules.predict(X).tolist() == [total[i][1] for i in first]


@given(lists, labels)
def test_the_predicted_class_is_strictly_the_most_probable(pairs, y):
    rules = RuleList([rule_of(*pair) for pair in pairs], "c").recount(X, y)
    shares = rules.predict_proba(X)
    assert np.allclose(shares.sum(axis=1), 1) and (shares > 0).all()
    assert [rules.classes[i] for i in shares.argmax(axis=1)] == rules.predict(X).tolist()
    assert ((shares == shares.max(axis=1, keepdims=True)).sum(axis=1) == 1).all()


def test_an_outnumbered_default_reports_the_shares_of_the_whole_table():
    table, y = pd.DataFrame({"x": range(12)}), ["b"] * 9 + ["a"] * 3
    rules = RuleList([Rule([Condition("x", "<", 8)], "b")], "b").recount(table, y)
    assert rules.predict_proba(table)[-1] == pytest.approx([4 / 14, 10 / 14])


@pytest.mark.parametrize(
    "body, size",
    [
        ([], 0),
        ([("size", ">", 0), ("size", ">", 1)], 1),
        ([("size", ">", 0), ("size", "≤", 4)], 2),
        ([("size", "in", pd.Interval(0, 4))], 1),
        ([("colour", "≠", "red"), ("colour", "≠", "blue")], 2),
        ([("colour", "≠", "red"), ("colour", "=", "blue")], 1),
    ],
)
def test_size(body, size):
    assert rule_of(body).size == size


@pytest.mark.parametrize(
    "test, words",
    [
        (("size", "~", 1), "operator must be one of"),
        (("size", "=", np.nan), "missing value"),
        (("size", "≤", "large"), "bound must be a number"),
        (("colour", "=", ["red", "blue"]), "several values"),
        (("colour", "in", "red"), "collection"),
    ],
)
def test_a_senseless_condition_is_refused(test, words):
    with pytest.raises(ValueError, match=words):
        Condition(*test)


def test_a_table_without_rows_gets_no_predictions():
    rules = RuleList([rule_of([("size", ">", 1)])], "b")
    assert rules.predict(X[:0]).shape == (0,)
    assert rules.predict_proba(X[:0]).shape == (0, 2)
