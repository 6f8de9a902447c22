"""The rule workbench: uploads, edits, single rows and saving."""

import base64
import re

import pandas as pd
import pytest
from lab_driving import upload

from rulelit import RuleList
from rulelit.labs import workbench_lab

PETS = "legs,coat,born,pet\n" + "4,fur,2020-01-05,dog\n2,feathers,2023-06-01,hen\n" * 8
BY_LEGS = "if legs ≤ 3 then hen\nelse dog"


@pytest.fixture(scope="module")
def shared_lab():
    return workbench_lab("weather")


@pytest.fixture
def lab(shared_lab):
    upload(shared_lab, "pets.csv", PETS.encode()).set(target="pet")
    yield shared_lab
    assert shared_lab.fault is None


def held_out(lab):
    return lab.result.accuracy().loc["held_out"].tolist()


def test_upload_is_learned_from_by_each_learner(lab):
    learners = [name for name, _ in lab.controls["learner"].options]
    assert learners == ["RuleListClassifier", "CoveringClassifier", "HiderClassifier"]
    for learner in reversed(learners):
        assert held_out(lab.set(learner=learner)) == [1, 1]
        assert lab.result.rules.classes == ("dog", "hen")
    assert lab.set(target="coat").result.rules.classes == ("feathers", "fur")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "bad.csv could not be read"),
        (b"%PDF-1.7", "a PDF"),
        (b"a,b\n1,x\n2,y,3,4\n3,x\n", "bad.csv could not be read"),
        (b"a,b\n1,x\n2,x\n", "nothing to learn"),
        (b"a,b\n1,x\n2,y\n", "at least 4"),
        (b"a,b\n1,0.5\n2,0.7\n", "With b as the class"),
        (b"pet\ndog\nhen\n", "no column left"),
    ],
)
def test_bad_upload_gives_a_sentence_and_loses_no_edit(lab, content, reason):
    pets = lab.set(rules="else hen").controls["table"].value
    assert reason in upload(lab, "bad.csv", content).problem
    lab.set(table=pets).redraw()
    assert (lab.problem, str(lab.result.rules)) == ("", "else hen")


def test_rows_without_a_class_are_left_out_with_a_notice(lab):
    upload(lab, "gaps.csv", (PETS + "4,fur,2021-01-01,\n").encode())
    assert len(lab.result.y) == 16 and "no class: 1" in lab._messages.value


def test_edit_moves_accuracy_survives_another_learner_and_can_be_undone(lab):
    assert held_out(lab.set(rules="else hen")) == [1, 0.5]
    assert held_out(lab.set(learner="CoveringClassifier")) == [1, 1]
    assert held_out(lab.set(learner="RuleListClassifier")) == [1, 0.5]
    assert held_out(lab.set(rules="")) == [1, 1]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("if legs then hen\nelse dog", "ine 1"),
        ("if lgs ≤ 3 then hen\nelse dog", "legs"),
        ("if coat ≤ 3 then hen\nelse dog", "coat"),
        ("else cat", "the classes are"),
    ],
)
def test_bad_edit_gives_a_sentence_and_stays_in_the_box(lab, text, reason):
    assert reason in lab.set(rules=text).problem
    assert lab.controls["rules"].value == text
    assert not lab.set(rules=BY_LEGS).problem


def test_changing_a_row_changes_the_rule_that_fires(lab):
    lab.set(rules="if legs ≤ 3 then hen\nif born > 2022-01-01 then hen\nelse dog", row=0)
    assert "The default fires" in lab.verdict.value and "but legs is 4" in lab.verdict.value
    for name, entry, verdict in [
        ("born", "2024-02-02", "Rule 1 fires"),
        ("legs", "2", "Rule 0 fires"),
        ("legs", "two", "legs must be a number"),
        ("legs", "", "legs is missing"),
        ("born", "soon", "born must be a date"),
    ]:
        lab.fields[name].value = entry
        assert verdict in lab.verdict.value
    assert lab.result.X.legs[0] == 4


def test_downloads_hold_the_edited_rules(lab):
    links = re.findall(r'download="(.*?)" href=".*?,(.*?)"', lab.set(rules=BY_LEGS).links.value)
    files = {name: base64.b64decode(content).decode() for name, content in links}
    rules = RuleList.parse(BY_LEGS)
    assert RuleList.from_json(files["rules.json"]) == RuleList.parse(files["rules.txt"]) == rules
    assert files["rules.sql"] == rules.to_sql() and "def predict" in files["rules.py"]


def test_opens_a_file_with_a_named_class_and_leaves_columns_out(tmp_path):
    (path := tmp_path / "pets.csv").write_text(PETS)
    lab = workbench_lab(path, "coat").set(left_out=("legs", "born"))
    assert list(lab.result.X) == ["pet"] and held_out(lab) == [1, 1]


@pytest.mark.parametrize("labels", [[True, False], [3, 7], ["1", "2"], [1.0, 2.0]])
def test_learned_rules_read_back_whatever_the_type_of_the_classes(labels):
    lab = workbench_lab(pd.DataFrame({"x": [0, 1] * 8}), labels * 8)
    assert (lab.problem, held_out(lab)) == ("", [1, 1])
