"""Every lab, driven from code: its controls, the reader's own input, and what it leaves behind."""

import gc
import weakref

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from lab_driving import LABS, ends, open_lab

from rulelit.labs import Lab, coverage_space_lab, genes_lab, heuristic_lab, search_lab

TABLE_LABS = [name for name in LABS if name != "genes_lab"]

# The only bad choices that the ends of the controls amount to. Any other sentence is a fault.
REFUSALS = (
    "Choose two different attributes",
    "A rule has one gene for",
)


def assert_working(lab):
    assert (lab.fault, lab.problem) == (None, "")
    assert bytes(lab.picture.value).startswith(b"\x89PNG") and lab.caption.value


def test_there_are_ten_labs():
    assert len(LABS) == 10


@pytest.mark.parametrize("name", LABS)
def test_every_control_goes_to_both_ends_and_changes_the_lab(name):
    lab, figures = open_lab(name), plt.get_fignums()
    assert_working(lab)
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} < set(lab._repr_mimebundle_())
    first_axes = [weakref.ref(ax) for ax in lab.figure.axes]
    for key, control in lab.controls.items():
        assert control.description, key
        if key == "c":
            lab.set(heuristic="relative_cost")
        opening, seen = control.value, set()
        for value in [*ends(control), opening]:
            lab.set(**{key: value})
            assert lab.fault is None
            assert not lab.problem or lab.problem.startswith(REFUSALS), (key, value)
            verdict = getattr(lab, "verdict", lab.caption)
            seen.add((bytes(lab.picture.value), lab.problem, verdict.value))
        assert_working(lab)
        noise = lab.controls.get("noise")
        seed_is_idle = key == "seed" and noise is not None and noise.value == 0
        assert len(seen) > 1 or not ends(control) or seed_is_idle, f"{key} changes nothing"
    gc.collect()
    assert not any(ax() for ax in first_axes)
    assert plt.get_fignums() == figures


def test_two_hundred_moves_leave_no_pile_of_figures():
    drawn = []

    def draw(lab, position):
        drawn.append(weakref.ref(lab.figure.text(position / 200, 0.5, "here")))
        return ""

    lab = Lab("Moves", draw, {"position": widgets.IntSlider(max=200)}, {}, height=0.3)
    figure, figures = lab.figure, plt.get_fignums()
    for position in range(1, 201):
        lab.set(position=position)
    gc.collect()
    assert [text() is not None for text in drawn] == [False] * 200 + [True]
    assert lab.figure is figure and plt.get_fignums() == figures


@pytest.fixture(scope="module")
def untidy():
    """Missing and infinite values, dates, a constant, and names that look like markup."""
    random, rows = np.random.default_rng(0), 60
    X = pd.DataFrame(
        {
            "<i>$cost_^$": random.normal(size=rows),
            "weight": random.integers(0, 9, rows).astype(float),
            "colour": random.choice(["<i>red", "$\\blue$", None], rows),
            "day": pd.date_range("2024-01-01", periods=rows),
            "same": 1,
        }
    )
    y = np.where(X.iloc[:, 0] + X.weight / 4 > 1, "<i>$hi_^$", "low")
    X.iloc[:3, 0] = [np.nan, np.inf, -np.inf]
    return X.set_axis(range(100, 100 + rows)), y


@pytest.mark.parametrize("name", TABLE_LABS)
def test_lab_takes_an_untidy_table_and_shows_its_text_as_text(name, untidy):
    lab = open_lab(name, *untidy)
    assert_working(lab)
    assert lab.controls["table"].value == "your table"
    shown = [child.value for child in lab.children if isinstance(child, widgets.HTML)]
    assert "<i>" not in "".join(shown)


@pytest.mark.parametrize("name", ["covering_lab", "usd_lab", "evolution_lab"])
def test_table_without_numbers_gives_a_sentence_and_the_lab_goes_on(name):
    lab = open_lab(name, "titanic")
    assert "numeric columns, not 0" in lab.problem and lab.fault is None
    assert_working(lab.set(table="iris"))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["irsi"], "Did you mean 'iris'"),
        ([[[1], [2]]], "y is None"),
        ([[[1], [2]], ["a"]], "inconsistent numbers"),
        ([[[1], [2]], ["a", "a"]], "nothing to learn"),
        ([np.arange(50)[:, None], np.arange(50)], "40 classes"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        search_lab(*arguments)


def test_long_table_is_sampled_with_a_notice_and_keeps_a_rare_class():
    lab = coverage_space_lab(np.arange(20_000)[:, None], ["rare"] + ["common"] * 19_999)
    assert_working(lab)
    assert "3,000 of the 20,000 rows" in lab._messages.value
    assert (lab.result.p.max(), lab.result.n.max()) == (1, 2999)


def test_own_function_chooses_the_winner():
    lab = coverage_space_lab(heuristic=lambda p, n, P, N: p)
    assert lab.result.p[0] == 711 > lab.set(heuristic="precision").result.p[0]


def test_search_lab_says_when_a_heuristic_cannot_be_pruned():
    lab = search_lab(heuristic=lambda p, n, P, N: -abs(p - 50))
    assert "no safe bound" in lab._messages.value
    assert not lab.set(pruning=False)._messages.value


def test_own_function_is_ranked_and_a_bad_formula_gives_a_sentence():
    lab = heuristic_lab("contact-lenses", heuristic=lambda p, n, P, N: p - n)
    assert list(lab.result.loc["yours"]) == list(lab.result.loc["accuracy"])
    refusals = {"p +": "not a whole", "p / n": "by zero", "x": "cannot hold x"}
    for formula, reason in (refusals | {"sqrt": "must give a number"}).items():
        assert reason in lab.set(formula=formula).problem and lab.fault is None
    assert_working(lab.set(formula="p / P - n / N"))
    assert list(lab.result.loc["yours"]) == list(lab.result.loc["wra"])


@pytest.mark.parametrize(("boundaries", "values"), [(range(3), "ab"), (range(10), "abcdef")])
def test_genes_lab_takes_the_smallest_and_largest_attributes(boundaries, values):
    lab = genes_lab(boundaries, values)
    assert_working(lab)
    assert_working(lab.set(nominal=True))
    with pytest.raises(ValueError, match="rising numbers"):
        genes_lab(boundaries[::-1], values)
