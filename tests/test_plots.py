import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from rulelit import Condition, Rule, RuleList, load_dataset
from rulelit.conditions import condition_space, encode_table
from rulelit.heuristics import laplace
from rulelit.plots import (
    plot_coverage_path,
    plot_decided_rows,
    plot_isometrics,
    plot_regions,
    plot_search_tree,
)
from rulelit.plots.style import PALETTE
from rulelit.search.beam import beam_search
from rulelit.search.exhaustive import exhaustive_search
from rulelit.search.generic import Problem, SearchLog

X, y = load_dataset("weather")
RULES = RuleList.parse("if outlook = overcast then yes\nif humidity > 82 then no\nelse yes")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def drawn_text(ax):
    """Draw, which fails on a bad formula, and return the text as a reader sees it."""
    ax.figure.canvas.draw()
    parts = [text._preprocess_math(text.get_text()) for text in ax.figure.findobj(Text)]
    assert not any(is_formula for _, is_formula in parts)
    return "\n".join(text for text, _ in parts)


def searched(table, positive, search, language="equality"):
    positive, log = np.asarray(positive), SearchLog(record=True)
    space = condition_space(encode_table(table), positive.astype(int), language)
    search(Problem(space, positive, ~positive, laplace), log=log)
    return log, space


@pytest.mark.parametrize("label", ["$x^$", "$5-$9", r"\$a$b", "_hid", "<b>&", "%s{0}"])
def test_hostile_labels_stay_text(label):
    table = pd.DataFrame({label: [label, label, "b", "b"], "x": [1, 2, 3, 4]})
    classes = pd.Series([label, label, "other", "other"])
    rules = RuleList([Rule([Condition(label, "=", label)], label)], "other")
    log, space = searched(
        table[[label]].set_axis(["c"], axis=1), classes == label, exhaustive_search
    )
    for ax in [
        plot_regions(rules, table, classes),
        plot_decided_rows(rules, table, classes),
        plot_coverage_path(rules, table, classes),
        plot_isometrics("wra", rules={label: (3, 4)}),
        plot_search_tree(log, space),
    ]:
        assert label in drawn_text(ax)
        assert not ax.get_legend() or len(ax.get_legend().get_texts()) >= 2


def test_a_long_label_of_many_lines_does_not_squeeze_out_the_picture():
    classes = y.astype(str).replace("no", "a very long\n" * 50)
    ax = plot_regions(RuleList([], "yes"), X, classes)
    assert "…" in drawn_text(ax)
    assert ax.get_position().width > 0.4


def test_a_class_has_one_colour_in_every_figure():
    bars = [bar[0].get_facecolor() for bar in plot_decided_rows(RULES, X, y).containers]
    points = [h.get_facecolor()[0] for h in plot_regions(RULES, X, y).get_legend().legend_handles]
    paths = [
        plot_coverage_path(RULES, X, y, positive=c).lines[0].get_color() for c in RULES.classes
    ]
    for colours in (bars, points, paths):
        assert [to_hex(colour).upper() for colour in colours] == list(PALETTE[:2])


def test_a_class_keeps_its_colour_where_another_has_no_rows():
    ax = plot_regions(RULES, X[y == "yes"], y[y == "yes"])
    assert to_hex(ax.get_legend().legend_handles[0].get_facecolor()[0]).upper() == PALETTE[1]


def test_bars_and_path_show_the_decided_rows():
    bars = plot_decided_rows(RULES, X, y).containers
    assert [bar.datavalues.tolist() for bar in bars] == [[0, 4, 1], [4, 1, 4]]
    path = plot_coverage_path(RULES, X, y, positive="no").lines[0]
    assert path.get_xydata().tolist() == [[0, 0], [4, 0], [5, 4]]


def test_isometrics_join_equal_scores_and_star_the_winner():
    ax = plot_isometrics("laplace", 40, 60, rules=[(6, 0), (30, 12)])
    _, lines, others, star = ax.collections
    assert (star.get_offsets().tolist(), others.get_offsets().tolist()) == ([[0, 6]], [[12, 30]])
    assert len(lines.levels) >= 5
    for level, line in zip(lines.levels, lines.get_paths(), strict=True):
        n, p = line.vertices.T
        assert np.allclose(laplace(p, n, 40, 60), level, atol=0.01)


@pytest.mark.parametrize(
    "heuristic", [lambda p, n, P, N: 1, lambda p, n, P, N: p / n, lambda p, n, P, N: p > n]
)
def test_flat_broken_and_stepped_heuristics_can_be_drawn(heuristic):
    assert "positives covered, p" in drawn_text(plot_isometrics(heuristic, rules=[(3, 0), (4, 2)]))


def test_the_tree_tells_the_fates_of_rules_apart():
    log, space = searched(
        X[["outlook", "windy"]], y == "no", lambda p, log: beam_search(p, 2, log=log)
    )

    def fates(step):
        return sorted(text.get_gid() for text in plot_search_tree(log, space, step).texts)

    assert fates(1) == ["best, waiting", "passed over", "passed over", "refined", "waiting"]
    assert fates(2) == ["best, finished", *["passed over"] * 4, "pruned", *["refined"] * 3]


def test_a_large_tree_is_cut_to_size_but_keeps_its_best_rule():
    ax = plot_search_tree(*searched(X, y == "no", exhaustive_search, "all"), max_rows=6)
    assert ax.get_ylim()[0] <= 6
    assert "★ 4+ 0−" in drawn_text(ax) and " more" in drawn_text(ax)


@pytest.mark.parametrize(
    "draw, words",
    [
        (lambda: plot_isometrics("lapalce"), "laplace"),
        (lambda: plot_isometrics("wra", P=0), "positive numbers"),
        (lambda: plot_isometrics("wra", rules=[(1, 2, 3)]), "pairs"),
        (lambda: plot_regions(RULES, X, y, ["windy", "windy"]), "two different columns"),
        (lambda: plot_regions(RULES, X, y, upto=3), "between 0 and 2"),
        (lambda: plot_decided_rows(RULES), "Pass X and y"),
        (lambda: plot_coverage_path(RULES, X, y, positive="maybe"), "positive must be one of"),
        (lambda: plot_search_tree(SearchLog(), None), "record=True"),
    ],
)
def test_a_bad_argument_is_named_and_leaves_no_figure(draw, words):
    with pytest.raises(ValueError, match=words):
        draw()
    assert not plt.get_fignums()
