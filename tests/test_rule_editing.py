"""Counting, explaining and editing a rule list."""

import pandas as pd
import pytest

from rulelit import RuleList, RuleSyntaxError

RULES = RuleList.parse("if x > 5 then A\nif x > 2 then B\nelse C")
X, y = pd.DataFrame({"x": range(1, 9)}), list("CCBBAAAA")


def test_apply_names_the_deciding_rule():
    assert RULES.apply(pd.DataFrame({"x": [7, 3, 1]})).tolist() == [0, 1, 2]


def test_matched_and_decided_rows_are_counted_apart():
    counts = RULES.coverage(X, y)[["matches", "decides", "p", "n"]]
    assert counts.values.tolist() == [[3, 3, 3, 0], [6, 3, 2, 1], [8, 2, 2, 0]]


def test_explain_keeps_the_index_and_says_why_each_earlier_rule_failed():
    explained = RULES.explain(pd.DataFrame({"x": [7, 1, None]}, index=["u", "v", "v"]))
    assert explained.index.tolist() == ["u", "v", "v"]
    assert explained.rule.tolist() == ["x > 5", "otherwise", "otherwise"]
    assert explained.why_not_earlier.tolist() == [
        "",
        "rule 0 needs x > 5, but x is 1.0; rule 1 needs x > 2, but x is 1.0",
        "rule 0 needs x > 5, but x is missing; rule 1 needs x > 2, but x is missing",
    ]


@pytest.mark.parametrize(
    "edit, predicted",
    [
        (lambda rules: rules.insert(0, "if x = 8 then D"), "CCBBBAAD"),
        (lambda rules: rules.insert(-1, "if x = 1 then D"), "DCBBBAAA"),
        (lambda rules: rules.remove(1), "CCCCCAAA"),
        (lambda rules: rules.replace(0, "if x > 4 then A"), "CCBBAAAA"),
        (lambda rules: rules.move(0, 1), "CCBBBBBB"),
        (lambda rules: rules.with_default("A"), "AABBBAAA"),
    ],
)
def test_an_edit_gives_a_new_list_without_the_old_counts(edit, predicted):
    counted = RULES.recount(X, y)
    edited = edit(counted)
    assert "".join(edited.predict(X)) == predicted
    assert edited.counts is None
    assert counted == RULES and counted.score(X, y) == 7 / 8


def test_bad_edits_are_refused():
    with pytest.raises(IndexError, match="2 rules and a default"):
        RULES.remove(2)
    with pytest.raises(RuleSyntaxError):
        RULES.insert(0, "if x > 1 then A else B")
    with pytest.raises(TypeError, match="Rule or text"):
        RULES.insert(0, None)


def test_a_typo_in_a_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="'aeg'.*Did you mean 'age'"):
        RuleList.parse("if aeg > 5 then A else B").predict(pd.DataFrame({"age": [1]}))


def test_a_label_of_the_wrong_type_is_not_scored_as_a_miss():
    with pytest.raises(ValueError, match="predict 1, but y spells it '1'"):
        RuleList.parse("else 1").score(X, ["1"] * 8)
